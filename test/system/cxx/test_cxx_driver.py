"""`riffle c++` as make and CMake drive it."""

import os
import subprocess

import pytest

from harness.processes import RIFFLE

BUILD_SECONDS = 900
MAIN = r"""
#include <cstdio>
extern "C" int twice(int value);
int main() { int *half = new int(21); std::printf("%d\n", twice(*half)); delete half; }
"""
# `new` is no keyword in C.
TWICE = "int twice(int new) { return 2 * new; }"
CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.25)
project(Mixed C CXX)
find_package(Threads REQUIRED)
add_library(twice twice.c)
add_executable(main main.cpp)
target_compile_features(main PRIVATE cxx_std_20)
target_link_libraries(main twice Threads::Threads)
"""


@pytest.mark.parametrize(
    "command",
    [
        "cmake -B out -G Ninja -DCMAKE_SYSTEM_NAME=Generic; cmake --build out; mv out/main .",
        "make main.o twice.o; $CXX main.o twice.o -o main",
        "$CC -c main.cpp twice.c; $CC main.o twice.o -lstdc++ -o main",
        "cp main.cpp main.c; $CXX -stdlib=libc++ -static-libstdc++ main.c -xc twice.c -o main",
    ],
    ids=["cmake", "make", "cc", "languages"],
)
def test_a_build(guest, tmp_path, command):
    for name, text in {"main.cpp": MAIN, "twice.c": TWICE, "CMakeLists.txt": CMAKE_LISTS}.items():
        (tmp_path / name).write_text(text)
    path = f"{RIFFLE.parent}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "CC": "riffle cc", "CXX": "riffle c++"}
    subprocess.run(
        ["sh", "-ec", command], cwd=tmp_path, env=environment, timeout=BUILD_SECONDS, check=True
    )
    guest.put(tmp_path / "main", "main")
    assert guest.check("./main") == "42\n"


def test_a_component_is_c_alone(riffle, tmp_path):
    (tmp_path / "main.cpp").write_text(MAIN)
    result = riffle("c++", "--component", "main.cpp")
    assert result.status == 2
    assert "--component takes only C" in result.errors


def test_a_question_builds_nothing(riffle, tmp_path):
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path), "RIFFLE_BUILD_DIR_READY": "1"}
    result = riffle("c++", "--version", env=environment)
    assert "clang version 19" in result.output
    assert not list(tmp_path.glob("riffle/builds/libc++*"))

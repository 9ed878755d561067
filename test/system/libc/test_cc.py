"""`riffle cc` as users drive it: by hand, and as CC= for make, CMake and configure."""

import os
import subprocess
import tarfile

import pytest

from harness.processes import RIFFLE
from riffle.building.sources import SOURCES

MAIN = """
#include <stdio.h>
double diagonal(double, double);
int main(void) { printf("%s %g\\n", GREETING, diagonal(3, 4)); }
"""
LIBRARY = """
#include <math.h>
double diagonal(double width, double height) { return hypot(width, height); }
"""
ELF_TYPE_OFFSET = 16
ELF_FIXED, ELF_POSITION_INDEPENDENT = 2, 3


@pytest.fixture
def project(tmp_path):
    (tmp_path / "main.c").write_text(MAIN)
    (tmp_path / "shapes.c").write_text(LIBRARY)
    return tmp_path


def build_with_cc(folder, command):
    """Build tools split CC at spaces, so it is found through PATH."""
    path = f"{RIFFLE.parent}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "CC": "riffle cc"}
    subprocess.run(["sh", "-ec", command], cwd=folder, env=environment, check=True)


@pytest.mark.parametrize(
    ("options", "elf_type"), [(["-O2"], ELF_POSITION_INDEPENDENT), (["-no-pie"], ELF_FIXED)]
)
def test_compiles_and_links_in_one_step(riffle, guest, project, options, elf_type):
    result = riffle("cc", *options, "-D", 'GREETING="a b"', "main.c", "shapes.c", "-lm")
    assert (result.status, result.errors) == (0, "")
    assert (project / "a.out").read_bytes()[ELF_TYPE_OFFSET] == elf_type
    guest.put(project / "a.out", "program")
    assert guest.check("./program") == "a b 5\n"


def test_reads_standard_input_and_response_files(riffle, tmp_path):
    (tmp_path / "options").write_text("-E -P '-DWORDS=two words'")
    result = riffle("cc", "@options", "-x", "c", "-", stdin=b"WORDS __riffle__ __linux__")
    assert result.output.split() == ["two", "words", "1", "__linux__"]


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["missing.c"], 2, "missing.c: no such file"),
        (["-shared", "shapes.c"], 2, "no dynamic linking"),
        (["shapes.c", "-o"], 2, "-o needs a value"),
        (["main.c"], 1, "GREETING"),
        (["-DGREETING=0", "-w", "main.c"], 1, "undefined symbol: diagonal"),
    ],
)
def test_a_failure_is_explained_and_leaves_no_program(
    riffle, project, arguments, status, complaint
):
    result = riffle("cc", *arguments)
    assert result.status == status
    assert complaint in result.errors
    assert not (project / "a.out").exists()


def test_make(guest, project):
    (project / "Makefile").write_text(
        "CFLAGS = -O2 -MMD -DGREETING='\"make\"'\n"
        "LDLIBS = -L. -lshapes -lm\n"
        "main: main.o | libshapes.a\n"
        "libshapes.a: shapes.o; $(AR) rcs $@ $^\n"
    )
    build_with_cc(project, "make")
    assert "main.o: main.c" in (project / "main.d").read_text()
    guest.put(project / "main", "main")
    assert guest.check("./main") == "make 5\n"


def test_cmake_finds_what_is_there_and_nothing_else(guest, project):
    (project / "CMakeLists.txt").write_text(
        """
        cmake_minimum_required(VERSION 3.25)
        project(Shapes C)
        include(CheckSymbolExists)
        check_symbol_exists(getline stdio.h GETLINE)
        check_symbol_exists(pthread_create pthread.h THREADS)
        add_library(shapes shapes.c)
        add_executable(main main.c)
        target_link_libraries(main shapes m)
        target_compile_definitions(main PRIVATE
            GREETING="getline=${GETLINE},threads=${THREADS},pointer=${CMAKE_SIZEOF_VOID_P}")
        """
    )
    build_with_cc(project, "cmake -B out -G Ninja -DCMAKE_SYSTEM_NAME=Generic; cmake --build out")
    guest.put(project / "out" / "main", "main")
    assert guest.check("./main") == "getline=1,threads=1,pointer=8 5\n"


def test_an_unmodified_autoconf_package(guest, tmp_path):
    with tarfile.open(SOURCES / "dash_0.5.12.orig.tar.gz") as archive:
        archive.extractall(tmp_path)
    folder = tmp_path / "dash-0.5.12"
    build_with_cc(folder, "./configure --build=x86_64-linux --host=x86_64-elf CFLAGS=; make -j2")
    guest.put(folder / "src" / "dash", "dash")
    assert guest.check("./dash -c 'echo $((6 * 7)) /bin/da?h | cat'") == "42 /bin/dash\n"

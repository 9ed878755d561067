"""The headers keep their promises: each stands alone, and what it declares is there to link."""

import re
import shlex
import subprocess
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from libc.declarations import clang, declared, headers, includes, linked
from riffle.host import find_tool, run_quietly
from riffle.paths import LIBC

DIALECTS = [
    "-std=c89",
    "-std=c99",
    "-std=c11",
    "-std=c23",
    "-std=c99 -D_POSIX_C_SOURCE=200112L",
    "-std=c17 -D_XOPEN_SOURCE=800",
    "-std=gnu89",
    "-std=gnu17 -O2 -D_FORTIFY_SOURCE=2",
    "-std=gnu23 -D_GNU_SOURCE",
    "-xc++ -std=c++11",
    "-xc++ -std=gnu++23 -D_GNU_SOURCE",
]
POSIX = ("-std=c17", "-D_XOPEN_SOURCE=800")
# Each once failed with ENOSYS, and so misled configure scripts.
NEVER_WORKING = {"adjtime", "mallopt", "sbrk", "sethostname"}
ALLOCATORS = {"malloc", "calloc", "realloc", "free", "memalign", "aligned_alloc", "posix_memalign"}


class Name(NamedTuple):
    header: str
    name: str
    mark: str


def expand(word):
    braces = re.search(r"{(.*?)}", word)
    if not braces:
        return [word]
    choices = braces[1].split(",")
    return [it for choice in choices for it in expand(word.replace(braces[0], choice, 1))]


@cache
def posix_names():
    names = []
    header = ""
    for word in re.sub("#.*", "", Path(__file__).with_name("posix_names").read_text()).split():
        if word.endswith(":"):
            header = word[:-1]
        else:
            mark = word[0] if word[0] in "-!" else ""
            names += [Name(header, name, mark) for name in expand(word.removeprefix(mark))]
    return names


def check_syntax(folder, *options):
    """Of the folder's C files, in one process: clang's driver would start one for each."""
    sources = sorted(folder.glob("*.c"))
    plan = clang("-###", "-fsyntax-only", *options, sources[0]).stderr
    command = [*shlex.split(plan.splitlines()[-1]), *sources[1:]]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0 and not result.stderr, result.stderr


def write_a_source_for_each_header(folder):
    for number, header in enumerate(headers()):
        (folder / f"{number}.c").write_text(includes([header, header]) + "extern int not_empty;\n")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_header_compiles_alone(tmp_path, dialect):
    write_a_source_for_each_header(tmp_path)
    check_syntax(tmp_path, "-Wall", "-Wextra", "-pedantic", *dialect.split())


def test_a_header_may_be_wrapped_as_gnulib_does(tmp_path):
    """A wrapper is found first, so it also runs when one of our headers includes another."""
    wrappers = {
        "stdio.h": "#include <sys/types.h>\nextern FILE *file; extern ssize_t size;",
        "stdlib.h": "#include <unistd.h>\nextern div_t quotient;",
        "stdint.h": "#include <limits.h>\n#include <sys/types.h>\nextern uintptr_t address;",
        "string.h": "extern size_t length;",
        "sys/select.h": "#include <sys/time.h>\n#include <signal.h>",
        "sys/stat.h": "#include <time.h>\nextern struct stat status;",
        "sys/types.h": "extern off_t offset;",
        "signal.h": "#include <sys/types.h>\nextern sigset_t signals;",
        "time.h": "extern struct timespec moment; extern struct tm date;",
        "wchar.h": "#include <stdio.h>\n#include <time.h>\nextern mbstate_t state;",
    }
    for header, rest in wrappers.items():
        name = re.sub("[./]", "_", header)
        (tmp_path / header).parent.mkdir(exist_ok=True)
        guard = f"#ifndef INSIDE_{name}\n#define INSIDE_{name}\n"
        (tmp_path / header).write_text(f"{guard}#include_next <{header}>\n{rest}\n#endif\n")
    write_a_source_for_each_header(tmp_path)
    check_syntax(tmp_path, "-D_GNU_SOURCE", f"-I{tmp_path}")


def test_each_header_declares_what_posix_says(tmp_path):
    uses = defaultdict(list)
    for header, name, mark in posix_names():
        if mark != "-":
            uses[header].append(f"#ifndef {name}\n(void)&{name};\n#endif\n")
    for number, (header, lines) in enumerate(uses.items()):
        body = "".join(lines)
        (tmp_path / f"{number}.c").write_text(f"{includes([header])}void use(void) {{\n{body}}}\n")
    check_syntax(tmp_path, *POSIX)


@pytest.mark.parametrize(
    "options", [("-D_GNU_SOURCE",), ("-D_XOPEN_SOURCE=500",), ("-xc++", "-D_GNU_SOURCE")]
)
def test_all_that_is_declared_is_in_the_library(options):
    """In C++ too, where a declaration outside `extern "C"` would name another symbol."""
    assert "printf" in declared(*options)
    assert declared(*options) - linked() == set()


def test_all_that_is_declared_links_together(riffle, tmp_path):
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    roots = [f"-Wl,--undefined={name}" for name in sorted(declared("-D_GNU_SOURCE"))]
    (tmp_path / "roots").write_text("\n".join(roots))
    # As tcc links, with each object whole.
    result = riffle("cc", "main.c", "@roots", "-Wl,--no-gc-sections")
    assert (result.status, result.errors) == (0, "")


def test_what_can_never_work_is_neither_declared_nor_linked():
    absent = NEVER_WORKING | {it.name for it in posix_names() if it.mark == "-"}
    macros = clang("-E", "-dM", "-xc", "-D_GNU_SOURCE", "-", source=includes(headers())).stdout
    assert absent & (declared("-D_GNU_SOURCE") | linked() | set(macros.split())) == set()
    assert {it.header[1:] for it in posix_names() if it.header[0] == "-"}.isdisjoint(headers())


def test_no_call_that_is_safe_in_a_handler_can_reach_the_allocator(tmp_path):
    """The linker keeps only what its roots reach, by a call or through a pointer."""
    safe = {it.name for it in posix_names() if it.mark == "!"}
    result = tmp_path / "reached"

    def reached(roots):
        options = (f"--undefined={name}" for name in roots)
        common = ("--gc-sections", "--entry=getpid", "--unresolved-symbols=ignore-all")
        run_quietly(find_tool("ld.lld-19", "lld-19"), *common, *options, LIBC, "-o", result)
        return set(run_quietly(find_tool("llvm-nm-19", "llvm-19"), "-j", result).split())

    assert reached(["strdup"]) & ALLOCATORS
    if reached(safe) & ALLOCATORS:
        culprits = [name for name in sorted(safe) if reached([name]) & ALLOCATORS]
        pytest.fail(f"these may allocate: {culprits}")

"""How a plain program is made. Another kind of output overrides the steps that differ."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from riffle.cc.command_line import CommandLine, Source
from riffle.host import find_tool
from riffle.paths import BUILD, ROOT

SYSROOT = BUILD / "sysroot"
LIBC = SYSROOT / "lib" / "libc.a"
# For code that LTO generates; guest.cfg gives the reason.
EXACT_LOADS = ("-mllvm", "-x86-promote-anyext-load=false")
# An ID, and no line numbers at the addresses of code that was dropped.
FOR_BACKTRACES = (
    "--build-id=fast",
    *(f"-zdead-reloc-in-nonalloc=.debug_{name}={2**64 - 1}" for name in ("line", "addr")),
)
# Only __start_NAME and __stop_NAME lead to a table that is gathered in a section of that name.
KEEP_TABLES = "-znostart-stop-gc"
# A program is the only module, so this holds even for code that is compiled with -fPIC.
LOCAL_THREAD_STORAGE = "-ftls-model=local-exec"
# So that an exception can pass through C, as on other systems.
UNWIND_TABLES = "-funwind-tables"
FOR_UNWINDING = ("--eh-frame-hdr", str(ROOT / "libc" / "cxx" / "linked.ld"))
STATIC_PIE = ("-pie", "--no-dynamic-linker", "-ztext")


def quietly(*options: str) -> list[str]:
    """Return clang's words for options of ours that some inputs, such as assembly, don't use."""
    return ["--start-no-unused-arguments", *options, "--end-no-unused-arguments"]


def cxx_folder() -> Path:
    """Return the C++ library's, which is built if need be. A C compiler doesn't load the means."""
    return Path(import_module("riffle.cc.cxx_library").built_against(SYSROOT))


def cxx_archive() -> Path:
    return cxx_folder() / "libc++.a"


class Toolchain:
    """Makes a static position-independent executable. Each step returns an exit status."""

    # The build's targets that these steps use, each with a file that shows it was built.
    needs: Sequence[tuple[str, Path]] = (("sysroot", LIBC),)
    # Whether -c must go through `compile`.
    compiles_in_steps = False

    def __init__(self, command: CommandLine) -> None:
        self.command = command

    @property
    def makes_native_code(self) -> bool:
        return True

    def compiler(self, *, is_cxx: bool = False) -> list[str]:
        """Return the command that compiles a language, less its inputs and output."""
        clang = find_tool("clang-19", "clang-19")
        own = [LOCAL_THREAD_STORAGE, *([UNWIND_TABLES] if self.makes_native_code else [])]
        if is_cxx:
            # libc++ uses more of the C library than a strict standard declares.
            own += ["-D_GNU_SOURCE", "-stdlib++-isystem", str(cxx_folder() / "include")]
        configuration = f"--config={SYSROOT / 'guest.cfg'}"
        return [clang, configuration, *quietly(*own), *self.command.compiler_options]

    def compile(self, compiler: Sequence[str], source: Source, target: str) -> int:
        return self.run([*compiler, *source.arguments(), "-o", target])

    def libraries(self) -> list[str]:
        """Return what follows the user's own objects and libraries."""
        omitted = self.command.link_modes & {"-nostdlib", "-nodefaultlibs", "-r"}
        note = [] if "-r" in self.command.link_modes else [str(LIBC.with_name("note.o"))]
        cxx = [str(cxx_archive()), *FOR_UNWINDING] if self.command.links_cxx_library else []
        return [f"-L{LIBC.parent}", *note, *cxx, *([] if omitted else [str(LIBC)])]

    def link(self, link_line: list[str], output: str, scratch: Path) -> int:
        """Link the user's objects and options. `scratch` is a folder for intermediate files."""
        del scratch
        modes = self.command.link_modes
        kind = ["--gc-sections", KEEP_TABLES, "-zseparate-loadable-segments", *FOR_BACKTRACES]
        if "-r" in modes:
            kind = ["-r"]
        elif "-no-pie" not in modes:
            kind += STATIC_PIE
        return self.run_linker([*kind, *link_line, *self.libraries(), "-o", output])

    def run_linker(self, arguments: Sequence[str]) -> int:
        linker = find_tool("ld.lld-19", "lld-19")
        return self.run([linker, "-melf_x86_64", "-static", *EXACT_LOADS, *arguments])

    def run(self, command: Sequence[str]) -> int:
        if "-v" in self.command.compiler_options:
            print(shlex.join(command), file=sys.stderr)
        # make's job server is a pair of inherited descriptors.
        return subprocess.call(command, close_fds=False)

"""How a plain program is made. Another kind of output overrides the steps that differ."""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # `signal` would load enum
import os
import sys

from riffle.cc.command_line import CommandLine, Source
from riffle.cc.late_libraries import coverage_archive, cxx_archive, cxx_folder
from riffle.finding import find_tool
from riffle.places import LIBC, ROOT, SYSROOT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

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
FOR_UNWINDING = ("--eh-frame-hdr", f"{ROOT}/libc/cxx/linked.ld")
BOUNDS_CONFIG = f"{SYSROOT}/bounds.cfg"
BOUNDS_FOR_LTO = f"--load-pass-plugin={SYSROOT}/RiffleBounds.so"
GATHER_GLOBALS = f"{ROOT}/libc/start/bounded.ld"
# Python ignores these, and a compiler would inherit that.
IGNORED_SIGNALS = (signal.SIGPIPE, signal.SIGXFSZ)
STATIC_PIE = ("-pie", "--no-dynamic-linker", "-ztext")


def quietly(*options: str) -> list[str]:
    """Return clang's words for options of ours that some inputs, such as assembly, don't use."""
    return ["--start-no-unused-arguments", *options, "--end-no-unused-arguments"]


class Toolchain:
    """Makes a static position-independent executable. Each step returns an exit status."""

    # The build's targets that these steps use, each with a file that shows it was built.
    needs: Sequence[tuple[str, str | os.PathLike[str]]] = (("sysroot", LIBC),)
    # Whether -c must go through `compile`.
    compiles_in_steps = False

    def __init__(self, command: CommandLine) -> None:
        self.command = command

    @property
    def makes_native_code(self) -> bool:
        return True

    @property
    def bounds_buffers(self) -> bool:
        """A tree that is built `--without bounds` has no options for them."""
        return self.command.bounds_buffers and os.path.getsize(BOUNDS_CONFIG) != 0

    def compiler(self, *, is_cxx: bool = False) -> list[str]:
        """Return the command that compiles a language, less its inputs and output."""
        clang = find_tool("clang-19", "clang-19")
        own = [LOCAL_THREAD_STORAGE, *([UNWIND_TABLES] if self.makes_native_code else [])]
        if is_cxx:
            # libc++ uses more of the C library than a strict standard declares.
            own += ["-D_GNU_SOURCE", "-stdlib++-isystem", f"{cxx_folder()}/include"]
        files = [f"{SYSROOT}/guest.cfg", *([BOUNDS_CONFIG] if self.bounds_buffers else [])]
        configuration = [f"--config={file}" for file in files]
        return [clang, *configuration, *quietly(*own), *self.command.compiler_options]

    def compile(self, compiler: Sequence[str], source: Source, target: str) -> int:
        return self.run([*compiler, *source.arguments(), "-o", target])

    def libraries(self) -> list[str]:
        """Return what follows the user's own objects and libraries."""
        omitted = self.command.link_modes & {"-nostdlib", "-nodefaultlibs", "-r"}
        note = [] if "-r" in self.command.link_modes else [f"{SYSROOT}/lib/note.o"]
        cxx = [cxx_archive(), *FOR_UNWINDING] if self.command.links_cxx_library else []
        coverage = [coverage_archive()] if self.command.counts_coverage and not omitted else []
        return [f"-L{SYSROOT}/lib", *note, *cxx, *coverage, *([] if omitted else [LIBC])]

    def link(self, link_line: list[str], output: str) -> int:
        """Link the user's objects and options."""
        modes = self.command.link_modes
        kind = ["--gc-sections", KEEP_TABLES, "-zseparate-loadable-segments", *FOR_BACKTRACES]
        kind += [GATHER_GLOBALS]
        if "-r" in modes:
            kind = ["-r"]
        elif "-no-pie" not in modes:
            kind += STATIC_PIE
        kind += [BOUNDS_FOR_LTO] if self.bounds_buffers else []
        return self.run_linker([*kind, *link_line, *self.libraries(), "-o", output])

    def run_linker(self, arguments: Sequence[str]) -> int:
        linker = find_tool("ld.lld-19", "lld-19")
        return self.run([linker, "-melf_x86_64", "-static", *EXACT_LOADS, *arguments])

    def run(self, command: Sequence[str]) -> int:
        if "-v" in self.command.compiler_options:
            import shlex

            print(shlex.join(command), file=sys.stderr, flush=True)
        child = os.posix_spawn(command[0], list(command), os.environ, setsigdef=IGNORED_SIGNALS)
        try:
            return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        except BaseException:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            raise

    def become(self, command: Sequence[str]) -> int:
        for number in IGNORED_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        os.execv(command[0], list(command))

"""Assembles the sysroot: all that a guest program is compiled and linked against.

    guest.cfg     clang's options
    include/      the standard headers, and <riffle/...>
    lib/libc.a    the C library with its start-up code and the compiler's support routines
    lib/note.o    its interface version, which a program needs even if it takes nothing else

libc/CMakeLists.txt runs this module.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from riffle.building.third_party import mirror
from riffle.errors import run_main
from riffle.host import find_tool, run_quietly
from riffle.paths import replacing

# Makefiles name these out of habit. What Riffle has of them is in libc.a.
EMPTY_LIBRARIES = ("m", "pthread", "rt", "util")
NOTE_MEMBER = "note.S.o"
EMPTY_ARCHIVE = b"!<arch>\n"


def install_headers(sysroot: Path, standard: Path, own_headers: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        wanted = Path(scratch, "include")
        shutil.copytree(standard / "include", wanted)
        (wanted / "riffle").mkdir()
        for header in own_headers:
            shutil.copy(header, wanted / header.parent.name)
        mirror(wanted, sysroot / "include")
    mirror(standard / "guest.cfg", sysroot / "guest.cfg")


def install_libraries(folder: Path, archives: list[Path]) -> None:
    """Merge the archives into one, so that their order on a link line can't matter."""
    folder.mkdir(exist_ok=True)
    for name in EMPTY_LIBRARIES:
        (folder / f"lib{name}.a").write_bytes(EMPTY_ARCHIVE)
    archiver = find_tool("llvm-ar-19", "llvm-19")
    with replacing(folder / "libc.a") as draft:
        run_quietly(archiver, "qcsLD", draft, *archives)
        with tempfile.TemporaryDirectory() as scratch:
            run_quietly(archiver, "x", f"--output={scratch}", draft, NOTE_MEMBER)
            mirror(Path(scratch, NOTE_MEMBER), folder / "note.o")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sysroot", type=Path)
    parser.add_argument("--standard", type=Path, required=True)
    parser.add_argument("--headers", type=Path, nargs="+", required=True)
    parser.add_argument("--archives", type=Path, nargs="+", required=True)
    arguments = parser.parse_args()
    install_headers(arguments.sysroot, arguments.standard, arguments.headers)
    install_libraries(arguments.sysroot / "lib", arguments.archives)


if __name__ == "__main__":
    run_main(main)

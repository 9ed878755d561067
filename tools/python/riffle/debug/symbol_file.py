"""Makes the symbol file of one placement: the build, with all that was drawn in place.

The same file and request always give the same plan, so the host's placer repeats the guest's.
"""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from riffle.host import find_tool
from riffle.images.archive import debug_archive_of, members_of
from riffle.paths import BUILDS, PLACE

PROGRAM_NAME = "program"
# gdb 16 puts every function in `.text`, and crashes at a breakpoint if there is no such section.
EMPTY_TEXT = ("--add-section=.text=/dev/null", "--set-section-flags=.text=alloc,code,readonly")


def identify(build: bytes, archives: Sequence[Path]) -> tuple[str, bytes]:
    """Return its name, and a copy with debugging sections. A user's program has its own."""
    for path in BUILDS.glob("*/build.o"):
        if path.stat().st_size == len(build) and path.read_bytes() == build:
            return path.parent.name, path.with_name("debug.o").read_bytes()
    for path in archives:
        twins = zip(members_of(path), members_of(debug_archive_of(path)), strict=False)
        for member, debuggable in twins:
            if member.contents == build:
                return member.name, debuggable.contents
    return PROGRAM_NAME, build


def write_symbol_file(path: Path, debuggable: bytes, request: bytes) -> None:
    """A build's debugging sections are not loaded, so they make no difference to its plan."""
    path.write_bytes(debuggable)
    path.write_bytes(subprocess.check_output([PLACE, "pin", path], input=request))
    subprocess.check_call([find_tool("llvm-objcopy-19", "llvm-19"), *EMPTY_TEXT, path])

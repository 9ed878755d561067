"""Makes the symbol file of one placement: the build, with its sections at their addresses.

The same file and request always give the same plan, so the host's placer repeats the guest's.
"""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from riffle.elf import SHF_ALLOC, Elf, Section
from riffle.images.archive import debug_archive_of, members_of
from riffle.paths import BUILD

PLACE = BUILD / "host" / "place"
PROGRAM_NAME = "program"


def _loaded_sections(elf: Elf) -> list[tuple[int, Section]]:
    """Return each section that takes memory, with its number."""
    return [(number, it) for number, it in enumerate(elf.sections) if it.flags & SHF_ALLOC]


def identify(build: bytes, archives: Sequence[Path]) -> tuple[str, bytes]:
    """Return its name, and a copy with debugging sections. A user's program has its own."""
    for path in (BUILD / "pool").glob("*/*.build"):
        if path.stat().st_size == len(build) and path.read_bytes() == build:
            return path.parent.name, path.with_suffix(".debug").read_bytes()
    for path in archives:
        twins = zip(members_of(path), members_of(debug_archive_of(path)), strict=False)
        for member, debuggable in twins:
            if member.contents == build:
                return member.name, debuggable.contents
    return PROGRAM_NAME, build


def write_symbol_file(path: Path, build: bytes, debuggable: bytes, request: bytes) -> None:
    """Stripping renumbers the sections, but keeps the order of those that are loaded."""
    path.write_bytes(build)
    placed = Elf(subprocess.check_output([PLACE, "pin", path], input=request))
    original = Elf(debuggable)
    result = bytearray(debuggable)
    pairs = zip(_loaded_sections(placed), _loaded_sections(original), strict=True)
    for (_, source), (number, section) in pairs:
        original.store_address(result, number, source.address)
        result[section.extent] = placed.contents(source)
    path.write_bytes(result)

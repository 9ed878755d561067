"""Makes the symbol file of one placement: the build, with its sections at their addresses.

The same file and request always give the same plan, so the host's placer repeats the guest's.
"""

import struct
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from riffle.images.archive import debug_archive_of, unpack
from riffle.paths import BUILD

PLACE = BUILD / "host" / "place"
PROGRAM_NAME = "program"

# Of an ELF header: where the section headers are, how large each is, and how many there are.
SECTION_TABLE = struct.Struct("<40xQ10xHH")
SECTION = struct.Struct("<IIQQQQ")
SHF_ALLOC = 2
SHT_NOBITS = 8


class Section(NamedTuple):
    """The start of an ELF section header."""

    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int

    @property
    def contents(self) -> slice:
        return slice(self.offset, self.offset + (0 if self.type == SHT_NOBITS else self.size))


def _loaded_sections(elf: bytes) -> Iterator[tuple[int, Section]]:
    """Yield each section that takes memory, with the offset of its header."""
    start, size, count = SECTION_TABLE.unpack_from(elf)
    for header in range(start, start + count * size, size):
        section = Section(*SECTION.unpack_from(elf, header))
        if section.flags & SHF_ALLOC:
            yield header, section


def identify(build: bytes, archives: Sequence[Path]) -> tuple[str, bytes]:
    """Return its name, and a copy with debugging sections. A user's program has its own."""
    for path in (BUILD / "pool").glob("*/*.build"):
        if path.stat().st_size == len(build) and path.read_bytes() == build:
            return path.parent.name, path.with_suffix(".debug").read_bytes()
    for path in archives:
        twins = zip(*(unpack(p.read_bytes()) for p in (path, debug_archive_of(path))), strict=False)
        for member, debuggable in twins:
            if member.contents == build:
                return member.name, debuggable.contents
    return PROGRAM_NAME, build


def write_symbol_file(path: Path, build: bytes, debuggable: bytes, request: bytes) -> None:
    """Stripping renumbers the sections, but keeps the order of those that are loaded."""
    path.write_bytes(build)
    placed = subprocess.check_output([PLACE, "pin", path], input=request)
    result = bytearray(debuggable)
    pairs = zip(_loaded_sections(placed), _loaded_sections(debuggable), strict=True)
    for (_, source), (header, section) in pairs:
        SECTION.pack_into(result, header, *section._replace(address=source.address))
        result[section.contents] = placed[source.contents]
    path.write_bytes(result)

"""Reads 64-bit little-endian ELF files: segments, sections, symbols and relocations.

Each table is read when it is first asked for, and a damaged one raises MalformedError.
"""

import struct
from collections.abc import Iterator
from functools import cached_property
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any, NamedTuple

MAGIC = b"\x7fELF"
IDENTITY = MAGIC + b"\x02\x01"  # 64 bits, little-endian

ET_REL = 1
ET_EXEC = 2
ET_DYN = 3
PT_LOAD = 1
PT_NOTE = 4
PF_X = 1
SHT_SYMTAB = 2
SHT_RELA = 4
SHT_NOBITS = 8
SHF_ALLOC = 2
SHF_EXECINSTR = 4
STT_FUNC = 2
SYMBOL_TYPE_BITS = 0xF
R_X86_64_64 = 1
NT_GNU_BUILD_ID = 3

HEADER = struct.Struct("<16xH6xQQQ8xH2xHH")
SEGMENT = struct.Struct("<IIQQ8xQQ8x")
SECTION = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBxHQQ")
RELOCATION = struct.Struct("<QI12x")
NOTE = struct.Struct("<4xII4s")  # the contents' size, the type, the owner


class MalformedError(ValueError):
    """The file is of another format, or truncated, or corrupt."""


class Header(NamedTuple):
    type: int
    entry: int
    segments_offset: int
    sections_offset: int
    segment_count: int
    section_count: int
    names_section: int


class Segment(NamedTuple):
    type: int
    flags: int
    offset: int
    address: int
    stored_size: int
    size: int


class Section(NamedTuple):
    name_offset: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int

    @property
    def extent(self) -> slice:
        """Where its contents are in the file."""
        return slice(self.offset, self.offset + (0 if self.type == SHT_NOBITS else self.size))


class Symbol(NamedTuple):
    name: str
    type: int
    section: int
    address: int
    size: int


class Relocation(NamedTuple):
    section: int  # the one that it changes
    offset: int
    type: int


class Elf:
    def __init__(self, data: bytes | mmap) -> None:
        if data[: len(IDENTITY)] != IDENTITY:
            raise MalformedError("not a 64-bit ELF file")
        self._data = data
        self.header = Header(*next(self._table(HEADER, 0, 1)))

    def _table(self, row: struct.Struct, offset: int, count: int) -> Iterator[tuple[Any, ...]]:
        end = offset + count * row.size
        if end > len(self._data):
            raise MalformedError("a table reaches past the end of the file")
        return row.iter_unpack(self._data[offset:end])

    def _rows(self, row: struct.Struct, section: Section) -> Iterator[tuple[Any, ...]]:
        return self._table(row, section.offset, section.size // row.size)

    def _string(self, table: int, offset: int) -> str:
        if table < len(self.sections):
            start = min(self.sections[table].offset + offset, len(self._data))
            if (end := self._data.find(b"\0", start)) >= 0:
                return self._data[start:end].decode(errors="replace")
        raise MalformedError("a name is outside the file")

    @cached_property
    def segments(self) -> list[Segment]:
        rows = self._table(SEGMENT, self.header.segments_offset, self.header.segment_count)
        return list(map(Segment._make, rows))

    @cached_property
    def sections(self) -> list[Section]:
        rows = self._table(SECTION, self.header.sections_offset, self.header.section_count)
        return list(map(Section._make, rows))

    def name_of(self, section: Section) -> str:
        return self._string(self.header.names_section, section.name_offset)

    def section_named(self, name: str) -> Section | None:
        return next((it for it in self.sections if self.name_of(it) == name), None)

    def contents(self, section: Section) -> bytes:
        return self._data[section.extent]

    def symbols(self) -> Iterator[Symbol]:
        for table in self.sections:
            if table.type == SHT_SYMTAB:
                for name, info, *place in self._rows(SYMBOL, table):
                    yield Symbol(self._string(table.link, name), info & SYMBOL_TYPE_BITS, *place)

    def relocations(self) -> Iterator[Relocation]:
        for table in self.sections:
            if table.type == SHT_RELA:
                yield from (Relocation(table.info, *it) for it in self._rows(RELOCATION, table))

    def build_id(self) -> str | None:
        for segment in self.segments:
            if segment.type == PT_NOTE:
                size, kind, owner = next(self._table(NOTE, segment.offset, 1))
                if (kind, owner) == (NT_GNU_BUILD_ID, b"GNU\0"):
                    start = segment.offset + NOTE.size
                    return self._data[start : start + size].hex()
        return None

    def store_section_header(self, copy: bytearray, number: int, section: Section) -> None:
        """Change a header in a copy of this file."""
        SECTION.pack_into(copy, self.header.sections_offset + number * SECTION.size, *section)


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(IDENTITY)) == IDENTITY


def build_id(path: Path) -> str | None:
    """Return None for anything but a readable program that has one. Little of the file is read."""
    try:
        with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
            return Elf(data).build_id()
    except (OSError, ValueError):
        return None

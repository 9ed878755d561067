"""A linked guest program, as a verifier knows it: its loaded bytes and its functions."""

import bisect
import hashlib
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from riffle.errors import UsageError

MAGIC = b"\x7fELF\x02\x01"
HEADER = struct.Struct("<16xH6xQQQ8xH2xH")  # type, entry, both tables' places, and their lengths
SEGMENT = struct.Struct("<IIQQ8xQQ8x")
SECTION = struct.Struct("<4xI16xQQI20x")
SYMBOL = struct.Struct("<IBxHQQ")
ET_REL = 1
PT_LOAD = 1
PF_X = 1
SHT_SYMTAB = 2
STT_FUNC = 2
OUTSIDE = 0xFFFF_FFFF  # the path engine's name for any address that is not in the image


class Segment(NamedTuple):
    address: int
    size: int
    is_code: bool
    offset: int  # in the file
    contents: bytes


class Function(NamedTuple):
    address: int
    size: int
    name: str


class Program:
    """Addresses are the file's own, whatever its base was in the guest."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.contents = path.read_bytes()
        self.sha256 = hashlib.sha256(self.contents).hexdigest()
        try:
            kind, self.entry, segments, sections, *counts = HEADER.unpack_from(self.contents)
            self.segments = list(self._segments(segments, counts[0]))
            self.functions = sorted(self._functions(sections, counts[1]))
        except (struct.error, IndexError, ValueError):
            kind, self.segments = 0, []
        if self.contents.startswith(MAGIC) and kind == ET_REL:
            raise UsageError(f"{path}: an --asr program can't be attested; link it without --asr")
        if not self.contents.startswith(MAGIC) or not any(it.is_code for it in self.segments):
            raise UsageError(f"{path}: not a program")
        self.size = max(segment.address + segment.size for segment in self.segments)

    def _table(self, form: struct.Struct, start: int, size: int) -> list[tuple[int, ...]]:
        return list(form.iter_unpack(self.contents[start : start + size]))

    def _segments(self, start: int, count: int) -> Iterator[Segment]:
        for header in self._table(SEGMENT, start, count * SEGMENT.size):
            kind, flags, offset, address, stored, size = header
            if kind == PT_LOAD and size:
                contents = self.contents[offset : offset + stored]
                yield Segment(address, size, bool(flags & PF_X), offset, contents)

    def _functions(self, start: int, count: int) -> Iterator[Function]:
        sections = self._table(SECTION, start, count * SECTION.size)
        for _, offset, length, link in (it for it in sections if it[0] == SHT_SYMTAB):
            for name, kind, section, address, size in self._table(SYMBOL, offset, length):
                if kind % 16 == STT_FUNC and section:
                    first = sections[link][1] + name
                    text = self.contents[first : self.contents.index(0, first)]
                    yield Function(address, size, text.decode(errors="replace"))

    def address_of(self, name: str) -> int:
        addresses = {function.address for function in self.functions if function.name == name}
        if len(addresses) != 1:
            problem = "several functions" if addresses else "no function"
            raise UsageError(f"{name}: {self.path} has {problem} of that name")
        return addresses.pop()

    def offset_of(self, address: int) -> int:
        for segment in self.segments:
            if 0 <= address - segment.address < len(segment.contents):
                return segment.offset + address - segment.address
        raise UsageError(f"{self.path}: its code at {address:#x} is in no segment")

    def function_at(self, address: int) -> Function | None:
        """Return the last one that starts at or below the address."""
        index = bisect.bisect_right(self.functions, address, key=lambda it: it.address)
        return self.functions[index - 1] if index else None

    def describe(self, address: int) -> str:
        function = self.function_at(address)
        if address == OUTSIDE:
            return "outside the program"
        if function is None or address > function.address + function.size:
            return f"{address:#x}"
        offset = address - function.address
        return f"{function.name}+{offset:#x}" if offset else function.name

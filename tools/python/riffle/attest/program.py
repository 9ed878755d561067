"""A linked guest program, as a verifier knows it: its loaded bytes and its functions."""

import bisect
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from riffle.elf import PF_X, Elf, MalformedError
from riffle.errors import UsageError

OUTSIDE = 0xFFFF_FFFF  # the path engine's name for any address that is not in the image


class RelocatableError(UsageError):
    """The file has no addresses until it is placed."""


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

    is_placed = False  # whether each run has another layout

    def __init__(self, path: Path, contents: bytes | None = None) -> None:
        self.path = path
        self.contents = path.read_bytes() if contents is None else contents
        self.sha256 = hashlib.sha256(self.contents).hexdigest()
        try:
            elf = Elf(self.contents)
            if elf.type == "ET_REL":
                raise RelocatableError(f"{path}: not a linked program")
            self.entry = elf.entry
            self.segments = list(self._segments(elf))
            self.functions = sorted(
                Function(it.address, it.size, it.name)
                for it in elf.symbols()
                if it.type == "STT_FUNC" and it.section
            )
        except MalformedError:
            self.segments = []
        if not any(it.is_code for it in self.segments):
            raise UsageError(f"{path}: not a program")
        self.size = max(segment.address + segment.size for segment in self.segments)

    def _segments(self, elf: Elf) -> Iterator[Segment]:
        for it in elf.segments:
            if it.type == "PT_LOAD" and it.size:
                contents = self.contents[it.offset : it.offset + it.stored_size]
                yield Segment(it.address, it.size, bool(it.flags & PF_X), it.offset, contents)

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

"""An --asr program in one of its layouts, made to look like a program that was linked so.

Addresses count from the start of its code, as the path engine's do. A *neutral* address names the
same instruction in every layout: it is what the address would be with the code in the file's order.
"""

import bisect
import hashlib
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from riffle.attest import genuine
from riffle.attest.executable import executable_of
from riffle.attest.memory import Access
from riffle.attest.program import OUTSIDE, Function, Program, RelocatableError
from riffle.elf import SHF_ALLOC, SHF_EXECINSTR, Elf, Section, Symbol
from riffle.errors import UsageError

SEED_BYTES = 32
ENTRY_MARKER = "riffle.entry."
CALL_TARGETS_PREFIX = ".data.rel.ro.riffle.targets."
ENTRY_SUFFIX = "@entry"
ENTRY = struct.Struct("<Bi")  # the jump to a function's body, which a pointer to it leads to
OPCODE_JUMP = 0xE9
WORD = struct.Struct("<Q")


class File(NamedTuple):
    """What all layouts have in common."""

    path: Path
    contents: bytes
    code_sections: dict[int, Section]  # by their numbers
    ranked: list[Symbol]  # what the placer lists as functions, in its order


class Piece(NamedTuple):
    """Code that moves as a whole: a section, or its entry."""

    address: int
    neutral: int
    size: int


def _read(path: Path) -> File:
    contents = genuine.placeable(path)
    elf = Elf(contents)
    if any(it.name.startswith(CALL_TARGETS_PREFIX) for it in elf.sections):
        raise UsageError(
            f"{path}: its checks of indirect calls take another path in each layout; "
            "build it with --cfi=shadow-stack, or attest its memory"
        )
    code = SHF_ALLOC | SHF_EXECINSTR
    sections = {number: it for number, it in enumerate(elf.sections) if it.flags & code == code}
    ranked = [
        it
        for it in elf.symbols()
        if it.section in sections
        and it.type in ("STT_FUNC", "STT_OBJECT")
        and not it.name.startswith(ENTRY_MARKER)
    ]
    return File(path, contents, sections, ranked)


def _find_entries(code: bytes, extents: Sequence[tuple[int, int]]) -> dict[int, int]:
    """Return their addresses, by those of their bodies. All else between sections is traps."""
    entries = {}
    at = 0
    for start, size in [*sorted(extents), (len(code), 0)]:
        while (at := code.find(OPCODE_JUMP, at, start)) >= 0:
            entries[at + ENTRY.size + ENTRY.unpack_from(code, at)[1]] = at
            at += ENTRY.size
        at = start + size
    return entries


def _pointers(segments: Sequence[genuine.Segment], code: genuine.Segment) -> Iterator[int]:
    for segment in segments:
        if segment is not code:
            offsets = (word - code.address for (word,) in WORD.iter_unpack(segment.contents))
            yield from (offset for offset in offsets if 0 <= offset < len(code.contents))


class PlacedProgram(Program):
    is_placed = True

    def __init__(self, file: File, seed: bytes) -> None:
        self._file = file
        segments = genuine.placed_segments(file.contents, seed)
        (code,) = (it for it in segments if it.access & Access.EXECUTE)
        sections = Elf(genuine.pinned(file.contents, seed)).sections
        starts = {number: sections[number].address - code.address for number in file.code_sections}
        extents = [
            (starts[number], it.size) for number, it in file.code_sections.items() if it.size
        ]
        entries = _find_entries(code.contents, extents)

        self._by_neutral: list[Piece] = []
        neutral = 0
        for start, size in extents:
            self._by_neutral.append(Piece(start, neutral, size))
            neutral += size + 1  # so that no piece seems to run on into the next
            if start in entries:
                self._by_neutral.append(Piece(entries[start], neutral, ENTRY.size))
                neutral += ENTRY.size + 1
        self._by_address = sorted(self._by_neutral)

        functions = [
            Function(starts[it.section] + it.address, it.size, it.name)
            for it in file.ranked
            if it.type == "STT_FUNC"
        ]
        functions += [
            Function(entries[it.address], ENTRY.size, it.name + ENTRY_SUFFIX)
            for it in functions
            if it.address in entries
        ]
        entry = [it.address for it in functions if it.name == "_start"][-1]
        data = b"".join(map(WORD.pack, _pointers(segments, code)))
        super().__init__(file.path, executable_of(code.contents, data, functions, entry))
        self.size = len(code.contents)
        self.sha256 = hashlib.sha256(file.contents).hexdigest()

    def placed_by(self, seed: bytes) -> "PlacedProgram":
        return PlacedProgram(self._file, seed)

    def rank_of(self, name: str) -> int:
        """Return the number by which the device finds a function, whatever the layout."""
        names = [it.name if it.type == "STT_FUNC" else None for it in self._file.ranked]
        if name not in names:
            raise UsageError(
                f"{name}: {self.path} has no function of that name; --asr inlines across files, "
                "unless a function is `noinline`"
            )
        self.address_of(name)  # there must be only one
        return names.index(name)

    def to_neutral(self, address: int) -> int:
        index = bisect.bisect_right(self._by_address, address, key=lambda it: it.address)
        piece = self._by_address[index - 1]
        offset = address - piece.address
        return piece.neutral + offset if 0 <= offset < piece.size else OUTSIDE

    def from_neutral(self, neutral: int) -> int:
        index = bisect.bisect_right(self._by_neutral, neutral, key=lambda it: it.neutral)
        piece = self._by_neutral[index - 1]
        offset = neutral - piece.neutral
        return piece.address + offset if 0 <= offset < piece.size else OUTSIDE


def open_program(path: Path) -> Program:
    """An --asr program comes in an arbitrary layout, until a run tells of its own."""
    try:
        return Program(path)
    except RelocatableError:
        return PlacedProgram(_read(path), bytes(SEED_BYTES))

"""The code of one ELF file, in which a piece of running code can be found by its bytes.

Placement moves each function and rewrites its relocated fields, but leaves the other bytes alone.
So no layout has to be known, and components may go on moving while they are profiled.
"""

import bisect
import json
import struct
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from riffle.backtrace import ELF_MAGIC
from riffle.debug.symbol_file import SECTION_TABLE
from riffle.host import find_tool, run_quietly
from riffle.profile.sampler import REACH

SECTION = struct.Struct("<IIQQQQII16x")
SYMBOL = struct.Struct("<IBxHQQ")
RELOCATION = struct.Struct("<QI4x8x")
NAMES_SECTION = struct.Struct("<62xH")
ENTRY_CODE = b".rodata.entry_code"  # the kernel runs a copy of it
SHIFTED_PREFIX = "riffle.entry."
SHT_SYMTAB = 2
SHT_RELA = 4
SHF_EXECINSTR = 4
STT_FUNC = 2
TYPE_BITS = 0xF
R_X86_64_64 = 1
ELF_TYPE = slice(16, 18)
ET_REL = b"\x01\x00"
# Runs of bytes to search for, as offset and length. Any one may overlap a relocated field.
ANCHORS = ((0, 8), (-8, 8), (8, 8), (0, 4), (-4, 4), (4, 4), (0, 2), (0, 1))
TELLING_ANCHORS = ANCHORS[:3]


class Section(NamedTuple):
    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int


class Function(NamedTuple):
    start: int  # in Image.code
    end: int
    address: int  # in the file
    name: str


class Match(NamedTuple):
    certainty: int  # how many bytes agree
    function: Function
    offset: int


# The placer makes these, so no file has them.
JUMP_OPENING = b"\xcc\xe9"
JUMP_BYTES = 5
TRAP = 0xCC
JUMP = Match(0, Function(0, 0, 0, "(jumps that function pointers lead to)"), 0)


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(ELF_MAGIC)) == ELF_MAGIC


class Image:
    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        self.path = path
        self._elf = path.read_bytes()
        start, size, count = SECTION_TABLE.unpack_from(self._elf)
        table = self._elf[start : start + size * count]
        self._sections = list(map(Section._make, SECTION.iter_unpack(table)))
        self.code = bytearray()
        self._starts: dict[int, int] = {}
        names = self._contents(self._sections[NAMES_SECTION.unpack_from(self._elf)[0]])
        for number, section in enumerate(self._sections):
            if section.flags & SHF_EXECINSTR or names.startswith(ENTRY_CODE, section.name):
                self._starts[number] = len(self.code)
                self.code += self._contents(section)
        self._functions = sorted(self._read_functions())
        self._mask = self._read_mask()

    def _contents(self, section: Section) -> bytes:
        return self._elf[section.offset : section.offset + section.size]

    def _read_functions(self) -> Iterator[Function]:
        """A label in assembly has no size, and reaches to the next symbol."""
        found: dict[int, Function] = {}
        for table in (section for section in self._sections if section.type == SHT_SYMTAB):
            names = self._contents(self._sections[table.link])
            for name, kind, number, address, size in SYMBOL.iter_unpack(self._contents(table)):
                if number in self._starts and name and kind & TYPE_BITS <= STT_FUNC:
                    section, base = self._sections[number], self._starts[number]
                    start = base + address - section.address
                    end = start + size if size else base + section.size
                    text = names[name : names.index(0, name)].decode(errors="replace")
                    text = text.removeprefix(SHIFTED_PREFIX)
                    if start < end and (size or start not in found):
                        found[start] = Function(start, end, address, text)
        return iter(found.values())

    def _read_mask(self) -> bytearray:
        mask = bytearray(b"\xff") * len(self.code)
        for table in self._sections:
            if table.type == SHT_RELA and table.info in self._starts:
                base = self._starts[table.info] - self._sections[table.info].address
                for offset, kind in RELOCATION.iter_unpack(self._contents(table)):
                    width = 8 if kind == R_X86_64_64 else 4
                    mask[base + offset : base + offset + width] = bytes(width)
        return mask

    def _match_at(self, position: int, window: bytes) -> Match | None:
        index = bisect.bisect_right(self._functions, position, key=lambda it: it.start) - 1
        if index < 0 or position >= (function := self._functions[index]).end:
            return None
        first, last = max(function.start, position - REACH), min(function.end, position + REACH)
        seen = window[first - position + REACH : last - position + REACH]
        mask = self._mask[first:last]
        if (int.from_bytes(seen) ^ int.from_bytes(self.code[first:last])) & int.from_bytes(mask):
            return None
        return Match(len(mask) - mask.count(0), function, position - function.start)

    def find(self, window: bytes, anchors: Sequence[tuple[int, int]] = ANCHORS) -> Match | None:
        """Find the instruction in the middle of a window of running code."""
        if window.startswith(JUMP_OPENING, REACH - 1) and window[REACH + JUMP_BYTES] == TRAP:
            return JUMP
        for offset, length in anchors:
            anchor = window[REACH + offset :][:length]
            matches = []
            position = self.code.find(anchor)
            while position >= 0:
                if match := self._match_at(position - offset, window):
                    matches.append(match)
                position = self.code.find(anchor, position + 1)
            if matches:
                return max(matches)
        return None

    def lines(self, matches: Sequence[Match], scratch: Path) -> list[str]:
        """Return the innermost function and the line of each."""
        path = self.path
        addresses = [match.function.address + match.offset for match in matches]
        if self._elf[ELF_TYPE] == ET_REL:
            path = scratch / "linked"
            linker = find_tool("ld.lld-19", "lld-19")
            run_quietly(linker, "--noinhibit-exec", self.path, "-o", path)
            linked = {it.name: it.address for it in Image(self.name, path)._functions}
            addresses = [linked.get(match.function.name, 0) + match.offset for match in matches]
        symbolizer = find_tool("llvm-symbolizer-19", "llvm-19")
        answers = subprocess.run(
            [symbolizer, "--output-style=JSON", "--relativenames", f"--obj={path}"],
            input="".join(f"{address:#x}\n" for address in addresses),
            capture_output=True,
            text=True,
            check=True,
        ).stdout.splitlines()
        innermost = (json.loads(answer).get("Symbol", [{}])[0] for answer in answers)
        return [
            f"{it['FunctionName']} {it['FileName']}:{it['Line']}"
            if it.get("FileName", "").endswith((".c", ".h")) and match is not JUMP
            else match.function.name
            for it, match in zip(innermost, matches, strict=True)
        ]

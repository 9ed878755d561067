"""A program's control-flow graph, from its machine code, and the replay of a segment on it.

An indirect call may go to any function whose address the program takes. An indirect jump may also
stay within its function, or return from setjmp. A return must match its call if that was in the
same segment, and otherwise may go to any call that can lead to its function.
"""

import hashlib
import re
import struct
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from riffle.attest.engine import HASH_BYTES, Region, Segment
from riffle.attest.program import OUTSIDE, Program
from riffle.host import find_tool, install_packages, listed_packages, run_quietly

LINE = re.compile(r"^ *([0-9a-f]+): ((?:[0-9a-f]{2} )*[0-9a-f]{2}) *\t(.*)$", re.MULTILINE)
SLOT_INSTRUCTION = re.compile(r"^ *([0-9a-f]+): 0f 04 +\t<unknown>", re.MULTILINE)
SECOND_BYTE_OF_NO_OP = 0x1F
TRAP = b"\xcc"
NUMBER = re.compile(r"(?:# |\$)0x([0-9a-f]+)")
RELATIVE_NUMBER = re.compile(r"# 0x([0-9a-f]+)")  # no immediate of placed code is an address
PREFIXES = bytes([0x26, 0x2E, 0x36, 0x3E, *range(0x40, 0x50), *range(0x64, 0x68), 0xF0, 0xF2, 0xF3])
ADDRESS = struct.Struct("<I")
WORD = struct.Struct("<Q")


class Kind(Enum):
    PLAIN = auto()
    BRANCH = auto()
    JUMP = auto()
    CALL = auto()
    RETURN = auto()


class Instruction(NamedTuple):
    address: int
    code: bytes  # none, for a listed function, which counts as one return
    kind: Kind
    target: int | None = None  # unless it is indirect

    @property
    def end(self) -> int:
        return self.address + len(self.code)


class Replay(NamedTuple):
    addresses: list[int]  # of its instructions, and then of the next; as far as they are legal
    impossibility: str | None
    hash: str = ""  # that the genuine code would give, if the edges are legal


def _decode(address: int, code: bytes) -> Instruction:
    opcode, *rest = code.lstrip(PREFIXES)
    operand = bytes(rest)
    if opcode == 0x0F and operand[0] // 16 == 0x8:
        kind, operand = Kind.BRANCH, operand[1:]
    elif opcode // 16 == 0x7 or 0xE0 <= opcode <= 0xE3:
        kind = Kind.BRANCH
    elif opcode in (0xE8, 0xE9, 0xEB):
        kind = Kind.CALL if opcode == 0xE8 else Kind.JUMP
    elif opcode == 0xFF:
        kind = {2: Kind.CALL, 4: Kind.JUMP}.get(operand[0] // 8 % 8, Kind.PLAIN)
        return Instruction(address, code, kind)
    else:
        return Instruction(address, code, Kind.RETURN if opcode in (0xC2, 0xC3) else Kind.PLAIN)
    distance = int.from_bytes(operand, "little", signed=True)
    return Instruction(address, code, kind, address + len(code) + distance)


def _list(program: Program) -> str:
    """The disassembler loses its step at the heap's slot instructions, so it is shown no-ops."""
    install_packages(listed_packages("attest"))
    objdump = find_tool("llvm-objdump-19", "llvm-19")
    contents = bytearray(program.contents)
    with tempfile.NamedTemporaryFile() as copy:
        while True:
            Path(copy.name).write_bytes(contents)
            listing = run_quietly(objdump, "--disassemble", "--print-imm-hex", copy.name)
            strangers = SLOT_INSTRUCTION.findall(listing)
            if not strangers:
                return listing
            for address in strangers:
                contents[program.offset_of(int(address, 16)) + 1] = SECOND_BYTE_OF_NO_OP


def _disassemble(program: Program, listing: str) -> Iterator[Instruction]:
    prefixes = b""  # the disassembler gives some a line of their own
    for address, digits, text in LINE.findall(listing):
        offset = program.offset_of(int(address, 16))
        code = prefixes + program.contents[offset : offset + len(digits.split())]
        if "<unknown>" in text:
            prefixes = b""
        elif code.lstrip(PREFIXES):
            yield _decode(int(address, 16) - len(prefixes), code)
            prefixes = b""
        else:
            prefixes = code


class Graph:
    def __init__(self, region: Region) -> None:
        self._program = program = region.program
        self._library = region.library_addresses
        listing = _list(program)
        self._instructions = {it.address: it for it in _disassemble(program, listing)}
        starts = {function.address for function in program.functions}

        # An address is taken by an operand, or by a word of data or of a relocation.
        operands = (RELATIVE_NUMBER if program.is_placed else NUMBER).findall(listing)
        numbers = {int(digits, 16) for digits in operands}
        for segment in (it for it in program.segments if not it.is_code):
            data = segment.contents[-segment.address % WORD.size :]
            numbers.update(
                word for (word,) in WORD.iter_unpack(data[: len(data) // WORD.size * WORD.size])
            )
        self._taken = numbers & starts

        # By function; under None is what goes through a pointer.
        self._return_sites: dict[int | None, set[int]] = defaultdict(set)
        self._jumpers: dict[int | None, set[int]] = defaultdict(set)
        for it in self._instructions.values():
            callee = None if it.target is None else self._function(it.target)
            if it.kind is Kind.CALL:
                self._return_sites[callee].add(it.end)
            elif it.kind in (Kind.JUMP, Kind.BRANCH):
                self._jumpers[callee].add(self._function(it.address))
            elif it.kind is Kind.PLAIN and it.end in starts and it.code != TRAP:
                self._jumpers[it.end].add(self._function(it.address))  # it runs on into the next
        self._landings = {
            site
            for function in program.functions
            if "setjmp" in function.name
            for site in self._return_sites[function.address]
        }

    def _function(self, address: int) -> int:
        function = self._program.function_at(address)
        return function.address if function else 0

    def _may_return(self, source: int, target: int) -> bool:
        """Look back through tail calls for a call that ends at the target."""
        seen: set[int | None] = set()
        waiting: set[int | None] = {self._function(source)}
        while waiting:
            callee = waiting.pop()
            if target in self._return_sites[callee]:
                return True
            seen.add(callee)
            waiting |= {*self._jumpers[callee], *([None] if callee in self._taken else [])} - seen
        return False

    def _allows(self, source: Instruction, target: int, calls: list[int]) -> bool:
        if source.kind is Kind.RETURN and (source.code or target not in self._landings):
            return target == calls.pop() if calls else self._may_return(source.address, target)
        if source.kind is Kind.CALL:
            calls.append(source.end)
        if source.kind in (Kind.PLAIN, Kind.BRANCH):
            return target in (source.end, source.target)
        if source.target is not None:
            return target == source.target
        if source.kind is not Kind.CALL and target in self._landings:
            calls.clear()
            return True
        is_local = self._function(target) == self._function(source.address)
        return target in self._taken or (
            source.kind is Kind.JUMP and is_local and target in self._instructions
        )

    def replay(self, segment: Segment, may_be_cut_short: bool = False) -> Replay:
        """Follow the segment's edges through the genuine code, and work its hash out again."""
        describe = self._program.describe
        edges = {edge[0]: edge[1] for edge in segment.edges}
        edges[segment.instructions] = segment.next
        digest = hashlib.blake2b(digest_size=HASH_BYTES)
        addresses = [segment.start]
        calls: list[int] = []
        for number in range(1, segment.instructions + 1):
            address = addresses[-1]
            if address in self._library:
                source = Instruction(address, b"", Kind.RETURN)
                digest.update(ADDRESS.pack(address) + bytes([0, self._library.index(address)]))
            elif address in self._instructions:
                source = self._instructions[address]
                digest.update(ADDRESS.pack(address) + bytes([len(source.code)]) + source.code)
            else:
                return Replay(addresses, f"no instruction starts at {describe(address)}")
            target = edges.get(number, source.end)
            addresses.append(target)
            is_cut = may_be_cut_short and number == segment.instructions and target == OUTSIDE
            if not is_cut and not self._allows(source, target, calls):
                return Replay(addresses, f"{describe(address)} can't lead to {describe(target)}")
        digest.update(ADDRESS.pack(segment.next))
        is_genuine = digest.hexdigest() == segment.hash
        problem = None if is_genuine else "it ran code that is not the program's"
        return Replay(addresses, problem, digest.hexdigest())

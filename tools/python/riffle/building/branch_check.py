"""Checks on the machine code of the kernel or a component that no indirect branch is unguarded.

It follows every path through each function, and trusts nothing that the passes say. A call or a
jump through a register must come straight from a search of a table of call targets. A return or a
tail call must come from a comparison with the shadow stack, unless its path has written nothing.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from enum import Enum, auto
from pathlib import Path

from riffle.building.machine_code import Instruction, functions, functions_in_data
from riffle.errors import RiffleError, run_main

CALL_TARGETS = "call-targets"
SHADOW_STACK = "shadow-stack"

# Assembly whose indirect branches need no guard: by function, the only ones that it may have.
EXCEPTIONS = {
    # Through DR1, to a table of handlers in read-only memory.
    "entry_syscall": r"callq \*\(%rax\)",
    "entry_exit": r"callq \*0x(8|10)\(%rax\)",
    # To the entry area's exit, as the kernel starts and as its mover ends.
    "trap_start": r"jmpq \*%\w+",
    # To a new placement, whose address comes from the workspace.
    "mover_enter": r"jmpq \*%rax",
}
# The kernel copies this to the entry area, so in its file it is data.
ENTRY_CODE = ".rodata.entry_code"

TABLE = re.compile(r"__call_targets\.\d+|\.data\.rel\.ro\.riffle\.targets\.\d+")
SEARCH = re.compile(
    r"imull \$0x\w+, %\w+, %(?P<bucket>r1[01])d; shrl (\$0x\w+, )?%(?P=bucket)d; "
    r"shll \$0x3, %(?P=bucket)d; addq \(%rip\), %(?P=bucket); "
    r"cmpq \(%(?P=bucket)\), (?P<pointer>%\w+); je \+6; addq \$0x8, %(?P=bucket); "
    r"cmpq \$0x0, -0x8\(%(?P=bucket)\); jne -4; movq (?P=pointer), %rdi; STOP; "
    r"(callq|jmpq) \*(?P=pointer)"
)
SEARCH_LENGTH = 11
TABLE_PLACE = 3
SAVE = re.compile(r"movq \(%rsp\), %r11; movq %r11, %gs:\(%rsp\)")
COMPARISON = re.compile(r"movq %gs:\(%rsp\), (%r1[01]); cmpq \1, \(%rsp\); je \+2; STOP")
COMPARISON_LENGTH = 4
FRAME_CHECK = re.compile(
    r"cmpq \$0x\w+, %gs:-0x8\(%rsp\); je \+2; STOP; movq \$0x0, %gs:-0x8\(%rsp\)"
)
HANDLERS = ("__cfi_bad_call", "__cfi_bad_return")
ONLY_READS = re.compile(r"(cmp|test|bt|push|nop|i?div|i?mul)[bwlq]?|prefetch\w*|j\w+")
WRITES_ANYWHERE = re.compile(r"call|syscall|int|(rep\w*\s+)?(stos|movs[bwlq] |ins)|xchg.*\(")
ENDS_PATH = re.compile(r"ret|jmp|ud2|int3|sysret|iret")


class State(Enum):
    """What a path knows about its return address."""

    UNTOUCHED = auto()  # nothing has been written, so the caller's value is still there
    EXPOSED = auto()  # it may have changed, and there is no copy
    SAVED = auto()
    CHECKED = auto()  # it equals the copy, and nothing has been written since


def _writes(instruction: Instruction) -> bool:
    if WRITES_ANYWHERE.match(str(instruction)):
        return True
    in_memory = bool(instruction.operands) and not re.fullmatch(r"%\w+", instruction.operands[-1])
    return in_memory and not ONLY_READS.fullmatch(instruction.mnemonic)


def _recomputes_stack_pointer(instruction: Instruction) -> bool:
    if instruction.mnemonic.startswith("leave"):
        return True
    if instruction.operands[-1:] != ["%rsp"] or ONLY_READS.fullmatch(instruction.mnemonic):
        return False
    return not re.fullmatch(r"(add|sub)q \$.*|leaq \S*\(%rsp\), %rsp", str(instruction))


class _Function:
    def __init__(self, code: Sequence[Instruction]) -> None:
        self.code = code
        self.places = {it.address: place for place, it in enumerate(code)}
        self.sources: dict[int | None, list[int]] = {}
        for place in range(len(code)):
            self.sources.setdefault(self.target(place), []).append(place)

    def target(self, place: int) -> int | None:
        """Where a jump within the function leads."""
        it = self.code[place]
        if it.symbol or not re.match("j|loop", it.mnemonic) or it.operands[0].startswith("*"):
            return None
        return self.places.get(int(it.operands[0], 16))

    def spelling(self, place: int) -> str:
        it = self.code[place]
        if it.mnemonic == "ud2" or (it.mnemonic == "callq" and it.symbol in HANDLERS):
            return "STOP"
        target = self.target(place)
        return str(it) if target is None else f"{it.mnemonic} {target - place:+}"

    def matches(self, pattern: re.Pattern[str], start: int, end: int) -> bool:
        """Whether the instructions are those, and no jump from elsewhere lands among them."""
        if start < 0 or end > len(self.code):
            return False
        sources = (it for place in range(start + 1, end) for it in self.sources.get(place, ()))
        text = "; ".join(map(self.spelling, range(start, end)))
        return bool(pattern.fullmatch(text)) and all(start <= it < end for it in sources)

    def is_indirect(self, place: int) -> bool:
        it = self.code[place]
        return bool(re.search(r"\bl?(call|jmp)", it.mnemonic)) and it.operands[0].startswith("*")

    def is_searched(self, place: int) -> bool:
        start = place - SEARCH_LENGTH
        return self.matches(SEARCH, start, place + 1) and bool(
            TABLE.fullmatch(self.code[start + TABLE_PLACE].symbol)
        )

    def ends_switch(self, place: int) -> bool:
        """A jump through a table, which only a build without call targets has."""
        return self.is_indirect(place) and not any(
            self.spelling(it) == "STOP" for it in range(max(place - 2, 0), place)
        )

    def is_exit(self, place: int) -> bool:
        """A return, or a tail call."""
        mnemonic = self.code[place].mnemonic
        return ("ret" in mnemonic and not re.match("iret|sysret", mnemonic)) or (
            mnemonic.startswith("j") and self.target(place) is None
        )

    def step(self, place: int, state: State) -> Iterator[tuple[int, State]]:
        it = self.code[place]
        if it.mnemonic == "movq" and self.matches(SAVE, place, place + 2):
            yield place + 2, State.SAVED if state == State.UNTOUCHED else State.EXPOSED
            return
        may_compare = state == State.SAVED and it.operands[:1] == ["%gs:(%rsp)"]
        if may_compare and self.matches(COMPARISON, place, place + COMPARISON_LENGTH):
            yield place + COMPARISON_LENGTH, State.CHECKED
            return
        if self.spelling(place) == "STOP":
            return
        if _writes(it):
            state = State.SAVED if state in (State.SAVED, State.CHECKED) else State.EXPOSED
        if (target := self.target(place)) is not None:
            yield target, state
        if not ENDS_PATH.match(it.mnemonic):
            yield place + 1, state

    def exits(self) -> dict[int, set[State]]:
        """The states in which each exit is reached."""
        seen: set[tuple[int, State]] = set()
        waiting = [(0, State.UNTOUCHED)]
        exits: dict[int, set[State]] = {}
        while waiting:
            place, state = point = waiting.pop()
            if place < len(self.code) and point not in seen:
                seen.add(point)
                if self.is_exit(place):
                    exits.setdefault(place, set()).add(state)
                waiting += self.step(place, state)
        return exits

    def checks_frame(self, exit_place: int) -> bool:
        end = (
            exit_place - COMPARISON_LENGTH - (SEARCH_LENGTH if self.is_indirect(exit_place) else 0)
        )
        ends = (end, exit_place - COMPARISON_LENGTH)
        return any(self.matches(FRAME_CHECK, it - COMPARISON_LENGTH, it) for it in ends)


def _judge_exits(function: _Function, parts: Set[str]) -> Iterator[tuple[int, str | None, str]]:
    needs_mark = any(map(_recomputes_stack_pointer, function.code))
    for place, states in function.exits().items():
        if CALL_TARGETS not in parts and function.ends_switch(place):
            continue
        if states == {State.UNTOUCHED}:
            yield place, None, "returns after no write"
        elif states - {State.UNTOUCHED, State.CHECKED}:
            yield place, "is not checked against the shadow stack", "returns"
        elif needs_mark and not function.checks_frame(place):
            yield place, "may return through another function's frame", "returns"
        else:
            yield place, None, "returns"


def _judge(function: _Function, parts: Set[str]) -> Iterator[tuple[int, str | None, str]]:
    """Yield each indirect branch's place, what is wrong with it if anything, and its kind."""
    for place, instruction in enumerate(function.code):
        if instruction.mnemonic == "<unknown>":
            yield place, "can't be decoded, and may hide a branch", ""
    if CALL_TARGETS in parts:
        for place in filter(function.is_indirect, range(len(function.code))):
            problem = "is not checked against a table of call targets"
            yield place, None if function.is_searched(place) else problem, "indirect calls"
    if SHADOW_STACK in parts:
        yield from _judge_exits(function, parts)


def check(file: Path, parts: Set[str] = frozenset({CALL_TARGETS, SHADOW_STACK})) -> Counter[str]:
    """Return how many branches there are of each kind, all of which are safe."""
    counts: Counter[str] = Counter()
    problems = []
    for name, code in functions(file) + functions_in_data(file, ENTRY_CODE):
        for place, problem, kind in _judge(_Function(code), parts):
            if problem and re.fullmatch(EXCEPTIONS.get(name, ""), str(code[place])):
                counts["exceptions"] += 1
            elif problem:
                problems.append(f"{name}+{code[place].address:#x}: `{code[place]}` {problem}")
            else:
                counts[kind] += 1
    if problems:
        raise RiffleError("\n  ".join([f"{file} has unguarded branches:", *problems]))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", type=Path, nargs="+")
    parser.add_argument("--parts", nargs="*", default=[CALL_TARGETS, SHADOW_STACK])
    parser.add_argument("--count", action="store_true", help="print the branches of each kind")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    for build in arguments.builds:
        total += check(build, set(arguments.parts))
    if arguments.count:
        for kind, count in sorted(total.items()):
            print(count, kind)


if __name__ == "__main__":
    run_main(main)

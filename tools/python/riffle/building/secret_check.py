"""Checks on a kernel's machine code that the page tables' secret never reaches memory.

From each read of DR3, it follows the registers that hold something derived from the secret until
all are cleared. Meanwhile only a few instructions are allowed, and none that could store such a
register or leave the sequence.
"""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from riffle.building.machine_code import Instruction, functions
from riffle.errors import RiffleError, run_main

SECRET = "%dr3"
# A panic clears only this one before it saves anything.
ADDRESS_REGISTER = "r11"
ARITHMETIC = {"mov", "add", "and", "shr", "xor"}
NO_RESULT = {"cmp", "invlpg"}


def _register(operand: str) -> str | None:
    """Return one name for every width of a register, or None for any other operand."""
    match = re.fullmatch(r"%(?:(r\d+)[dwb]?|[re]?([abcd])[xlh]|[re]?(si|di|bp|sp)l?)", operand)
    return next(filter(None, match.groups())) if match else None


def _step(instruction: Instruction, holders: set[str]) -> str | None:
    """Update which registers hold the secret. Return what is wrong, if anything."""
    operation = re.sub(r"[lq]$", "", instruction.mnemonic)
    for operand in instruction.operands:
        inside = re.findall(r"%\w+", operand) if "(" in operand else []
        if {_register(name) for name in inside} & (holders - {ADDRESS_REGISTER}):
            return "could fault with the secret in another register than r11"
    if operation in NO_RESULT:
        return None
    if operation not in ARITHMETIC:
        return "is not allowed while a register holds the secret"
    source, target = map(_register, instruction.operands[-2:])
    if target is None:
        return "stores the secret" if source in holders else None
    is_whole = not re.fullmatch(r"%(r\d+[wb]|[a-d][xlh]|(si|di|bp|sp)l?)", instruction.operands[-1])
    if operation == "xor" and source == target and is_whole:
        holders.discard(target)
    elif source in holders:
        holders.add(target)
    return None


def _follow(code: Sequence[Instruction]) -> str | None:
    """Check the sequence that starts with a read of DR3."""
    if list(code[0].operands) != [SECRET, f"%{ADDRESS_REGISTER}"]:
        return f"`{code[0]}` is not a read of DR3 into r11"
    holders = {ADDRESS_REGISTER}
    targets = []
    for instruction in code[1:]:
        if instruction.mnemonic.startswith("j") and holders == {ADDRESS_REGISTER}:
            operand = instruction.operands[0]
            targets.append(int(operand, 16) if operand.startswith("0x") else -1)
        elif problem := _step(instruction, holders):
            return f"`{instruction}` {problem}"
        if not holders:
            inside = all(code[0].address < it <= instruction.address for it in targets)
            return None if inside else "a jump leaves with the secret in r11"
    return "the function ends with the secret in a register"


def check(file: Path) -> int:
    """Return the number of reads of DR3, all of which are safe."""
    reads = 0
    for name, code in functions(file):
        for index, instruction in enumerate(code):
            if SECRET in instruction.operands[:1]:
                reads += 1
                if problem := _follow(code[index:]):
                    raise RiffleError(f"{file}: in <{name}>: {problem}")
    return reads


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", type=Path, nargs="+")
    for build in parser.parse_args().builds:
        if check(build) == 0:
            raise RiffleError(f"{build} never reads DR3, so it can't be using the hidden region")


if __name__ == "__main__":
    run_main(main)

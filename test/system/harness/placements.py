"""What the placer, run on the host, makes of a relocatable file, and which files are such."""

from itertools import pairwise
from pathlib import Path
from statistics import median

from harness.guest import Guest
from harness.shell import Shell
from riffle import entropy
from riffle.building.build import build
from riffle.elf import PLACED_PROGRAM_FLAGS

SAMPLES = 8
ELF_FLAGS_OFFSET = 48


def is_placed_afresh(guest: Guest | Shell, program: str) -> bool:
    """Such a file has no addresses until `exec` draws them."""
    flags = guest.check(f"od -An -j{ELF_FLAGS_OFFSET} -N4 -tx4 $(command -v {program})")
    return int(flags, 16) == PLACED_PROGRAM_FLAGS


def placements(file: Path) -> entropy.Placements:
    build("place")
    return entropy.place(file, SAMPLES)


def typical_gap(file: Path) -> float:
    """The median number of bytes between one function and the next, in one placement."""
    functions = sorted(placements(file).functions, key=lambda it: it.bodies[0])
    return median(b.bodies[0] - a.bodies[0] - a.size for a, b in pairwise(functions))

"""What the placer, run on the host, makes of a relocatable file."""

from itertools import pairwise
from pathlib import Path
from statistics import median

from riffle import entropy
from riffle.building.build import build

SAMPLES = 8


def placements(file: Path) -> entropy.Placements:
    build("place")
    return entropy.place(file, SAMPLES)


def typical_gap(file: Path) -> float:
    """The median number of bytes between one function and the next, in one placement."""
    functions = sorted(placements(file).functions, key=lambda it: it.bodies[0])
    return median(b.bodies[0] - a.bodies[0] - a.size for a, b in pairwise(functions))

"""Finds a build's functions in memory by their bytes, with no help from the placer or the guest."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from riffle.audit.paging import Page
from riffle.audit.snapshot import PAGE, Snapshot
from riffle.elf import SHF_EXECINSTR, Elf
from riffle.paths import BUILD

# A relocation changes up to eight bytes, and relaxing one changes the three before it.
CHANGED_BEFORE = 3
CHANGED_AFTER = 8
SHORTEST_PRINT = 24


class Sighting(NamedTuple):
    build: Path
    functions: dict[str, int]  # where each begins, by the name of its section


@cache
def _fingerprints(build: Path) -> dict[str, tuple[int, bytes]]:
    """Return each function's longest stretch that no relocation changes, with its offset."""
    file = build.read_bytes()
    elf = Elf(file)
    changes = defaultdict(list)
    for relocation in elf.relocations():
        changes[relocation.section].append(relocation.offset)
    prints = {}
    for index, section in enumerate(elf.sections):
        if section.flags & SHF_EXECINSTR:
            edges = [-CHANGED_AFTER, *sorted(changes[index]), section.size + CHANGED_BEFORE]
            stretches = [(a + CHANGED_AFTER, b - CHANGED_BEFORE) for a, b in pairwise(edges)]
            start, end = max(stretches, key=lambda stretch: stretch[1] - stretch[0])
            stretch = elf.contents(section)[start:end]
            if end - start >= SHORTEST_PRINT and file.count(stretch) == 1:
                prints[section.name] = (start, stretch)
    return prints


def builds_of(name: str) -> list[Path]:
    return sorted((BUILD / "pool" / name).glob("*.build"))


def recognize(memory: Snapshot, pages: Iterable[Page], builds: Sequence[Path]) -> Sighting | None:
    """Return the build whose code the executable pages hold, if it is one of these.

    Every function must be there: a small component is nearly all runtime, as any other has too.
    """
    code = [page for page in pages if page.executable]
    image = b"".join(memory.read(page.frame, PAGE) for page in code)
    best = None
    for build in builds:
        prints = _fingerprints(build)
        offsets = {name: (image.find(text), start) for name, (start, text) in prints.items()}
        functions = {
            name: code[offset // PAGE].address + offset % PAGE - start
            for name, (offset, start) in offsets.items()
            if offset >= 0
        }
        if len(functions) >= max(len(prints), len(best.functions) if best else 1):
            best = Sighting(build, functions)
    return best

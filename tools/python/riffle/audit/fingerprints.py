"""Finds a build's functions in memory by their bytes, with no help from the placer or the guest."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from pathlib import Path

from riffle.audit.paging import Page
from riffle.audit.snapshot import PAGE, Snapshot
from riffle.elf import SHF_EXECINSTR, Elf
from riffle.paths import BUILDS

# A relocation changes up to eight bytes, and relaxing one changes the three before it.
CHANGED_BEFORE = 3
CHANGED_AFTER = 8
SHORTEST_PRINT = 24


Sighting = dict[str, int]  # where each function begins, by the name of its section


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


def recognize(memory: Snapshot, pages: Iterable[Page], name: str) -> Sighting | None:
    return recognize_file(memory, pages, BUILDS / name / "build.o")


def recognize_file(memory: Snapshot, pages: Iterable[Page], file: Path) -> Sighting | None:
    """Return where each function begins, if the executable pages hold that file's code.

    Every function must be there: a small component is nearly all runtime, as any other has too.
    """
    code = [page for page in pages if page.executable]
    image = b"".join(memory.read(page.frame, PAGE) for page in code)
    functions = {}
    for section, (start, text) in _fingerprints(file).items():
        offset = image.find(text)
        if offset < 0:
            return None
        functions[section] = code[offset // PAGE].address + offset % PAGE - start
    return functions

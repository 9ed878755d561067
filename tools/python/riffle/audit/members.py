"""Finds members of vfs's record of one process in RAM, by values that only that process has."""

import struct
from collections.abc import Iterable
from typing import NamedTuple

from riffle.audit.paging import Page
from riffle.audit.snapshot import PAGE, WORD, Snapshot

HEAP_WINDOW = range(0x2000_0000_0000, 0x4000_0000_0000)  # from riffle/layout.h
NUMBER = struct.Struct("<I")
BLOCK_BYTES = 512  # the unit of `ulimit -f`
REACH = 1024  # more than the record's size


class Marks(NamedTuple):
    file_blocks: int
    descriptors: int
    umask: int

    @classmethod
    def numbered(cls, number: int) -> "Marks":
        """An earlier process's record may still lie in freed memory, so each gets its own."""
        return cls(0x52_4946_464C + number, 1021 - number, 0o753 - number)

    @property
    def commands(self) -> str:
        return f"ulimit -f {self.file_blocks}; ulimit -n {self.descriptors}; umask {self.umask:o}"


def member_distances(
    memory: Snapshot, pages: Iterable[Page], marks: Marks
) -> tuple[int, int] | None:
    """Return how far the limit on descriptors and the umask lie from the limit on a file's size."""
    frames = {page.address: page.frame for page in pages if page.address in HEAP_WINDOW}
    places = list(memory.find(WORD.pack(marks.file_blocks * BLOCK_BYTES)))
    # The heap may show one frame at many addresses.
    starts = [
        address + place % PAGE
        for place in places
        for address, frame in frames.items()
        if frame == place & -PAGE
    ]

    def holds(address: int, value: int) -> bool:
        frame = frames.get(address & -PAGE)
        return frame is not None and memory.read(
            frame + address % PAGE, NUMBER.size
        ) == NUMBER.pack(value)

    def distance_to(value: int) -> int | None:
        nearest_first = sorted(range(-REACH, REACH, NUMBER.size), key=abs)
        return next(
            (it for it in nearest_first if any(holds(at + it, value) for at in starts)), None
        )

    descriptors, umask = distance_to(marks.descriptors), distance_to(marks.umask)
    return None if descriptors is None or umask is None else (descriptors, umask)

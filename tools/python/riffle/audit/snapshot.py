"""A stopped guest's registers and RAM, as the emulator reports them."""

import mmap
import re
import struct
import tempfile
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from pathlib import Path

from riffle.guest.qmp import Qmp

PAGE = 1 << 12
WORD = struct.Struct("<Q")
TABLE = struct.Struct("<512Q")
CHUNK = 16 * PAGE
MARGIN = PAGE
# What doesn't fit under the devices lies above 4 GiB, and each chipset has its own idea of that.
BANK = re.compile(r"([0-9a-f]+)-([0-9a-f]+) \(.*\): alias ram-(?:below|above)-4g")


def read_registers(qmp: Qmp) -> dict[str, int]:
    """By the monitor's names: RIP, RSP, CPL, CR3, DR3, EFER, IDT and so on."""
    pairs = re.findall(r"\b([A-Z][A-Z0-9]+) *= *([0-9a-f]+)\b", qmp.monitor("info registers"))
    return {name: int(value, 16) for name, value in pairs}


class Snapshot:
    """Take it while the guest is stopped."""

    def __init__(self, qmp: Qmp) -> None:
        self.registers = read_registers(qmp)
        size = int(qmp.execute("query-memory-size-summary")["base-memory"])
        ends = {int(it[0], 16): int(it[1], 16) for it in BANK.findall(qmp.monitor("info mtree"))}
        banks = [(start, last + 1 - start) for start, last in sorted(ends.items())]
        self.size = size
        self.end = sum(banks[-1])
        self._banks = [(start, _save(qmp, start, length)) for start, length in banks]

    def read(self, address: int, size: int) -> bytes:
        """What is not RAM reads as zeros."""
        for start, bank in self._banks:
            if start <= address and address + size <= start + len(bank):
                return bank[address - start : address - start + size]
        return bytes(size)

    def word(self, address: int) -> int:
        return int.from_bytes(self.read(address, WORD.size), "little")

    def table(self, address: int) -> tuple[int, ...]:
        return TABLE.unpack(self.read(address, PAGE))

    def find(self, pattern: bytes) -> Iterator[int]:
        """Yield each physical address where the bytes are."""
        if any(pattern) and len(pattern) <= MARGIN:
            stretches: Iterable[tuple[int, bytes]] = self._used
        else:
            stretches = ((start, bank[:]) for start, bank in self._banks)
        for start, contents in stretches:
            offset = contents.find(pattern)
            while offset >= 0:
                yield start + offset
                offset = contents.find(pattern, offset + 1)

    @cached_property
    def _used(self) -> list[tuple[int, bytes]]:
        """Most of RAM is zeros, which a search can skip."""
        return [
            (start + first, bank[first:end])
            for start, bank in self._banks
            for first, end in _used_ranges(bank)
        ]

    def frames(self) -> Iterator[bytes]:
        return (bank[at : at + PAGE] for _, bank in self._banks for at in range(0, len(bank), PAGE))

    def words_near(self, addresses: Iterable[int]) -> Iterator[tuple[int, int]]:
        """Yield the place and value of each aligned word with the upper half of one of these."""
        half = WORD.size // 2
        for upper in {address >> 32 for address in addresses}:
            for place in self.find(upper.to_bytes(half, "little")):
                if place % WORD.size == half:
                    yield place - half, self.word(place - half)


def _used_ranges(bank: mmap.mmap) -> Iterator[tuple[int, int]]:
    """Each has a margin of zeros, so that it holds whole whatever begins or ends with zeros."""
    zeros = bytes(CHUNK)
    starts = range(0, len(bank), CHUNK)
    for is_used, group in groupby(starts, lambda at: bank[at : at + CHUNK] != zeros):
        if is_used:
            chunks = list(group)
            yield max(0, chunks[0] - MARGIN), chunks[-1] + CHUNK + MARGIN


def _save(qmp: Qmp, start: int, size: int) -> mmap.mmap:
    with tempfile.TemporaryDirectory(prefix="riffle-audit-") as scratch:
        file = Path(scratch, "memory")
        qmp.execute("pmemsave", {"val": start, "size": size, "filename": str(file)})
        with file.open("rb") as opened:
            return mmap.mmap(opened.fileno(), 0, prot=mmap.PROT_READ)

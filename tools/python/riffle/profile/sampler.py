"""Samples a running guest from outside, by the host's clock, without ever stopping it.

So whatever the emulator does for an instruction, such as refilling its TLB or translating the code,
is charged to that instruction's block. The guest's RAM is a file that this process maps too, and
the code around each address is read from there at once, while its process still lives.
"""

import mmap
import os
import re
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from riffle.audit.paging import ENTRIES, FRAME, LARGE, PRESENT, ROOT_LEVEL
from riffle.audit.snapshot import PAGE, WORD
from riffle.errors import RiffleError
from riffle.guest.qmp import Qmp

REACH = 96  # bytes of code kept on each side of an address
SECONDS_BETWEEN_SAMPLES = 0.0003
REGISTERS = re.compile(r"RIP=(\w+) .*? HLT=(\d).*? CR3=(\w+)", re.DOTALL)
BITS_A_LEVEL = 9
REGION_BYTES = 4 << 20


class SharedMemory:
    """The guest's RAM, all of which must lie below its devices."""

    def __init__(self, size: int) -> None:
        self._descriptor = os.memfd_create("guest")
        os.ftruncate(self._descriptor, size)
        self._ram = mmap.mmap(self._descriptor, size, prot=mmap.PROT_READ)
        path = f"/proc/{os.getpid()}/fd/{self._descriptor}"
        self.emulator_options = (
            *("-object", f"memory-backend-file,id=ram,size={size},mem-path={path},share=on"),
            *("-machine", "memory-backend=ram"),
        )

    def _page(self, root: int, address: int) -> bytes | None:
        entry, span = root, PAGE
        for level in range(ROOT_LEVEL, -1, -1):
            span = PAGE << BITS_A_LEVEL * level
            place = (entry & FRAME) + address // span % ENTRIES * WORD.size
            entry = int.from_bytes(self._ram[place : place + WORD.size], "little")
            if not entry & PRESENT:
                return None
            if entry & LARGE:
                break
        start = (entry & FRAME & -span) + (address % span & -PAGE)
        return self._ram[start : start + PAGE] or None

    def code_around(self, root: int, address: int) -> bytes | None:
        """A neighbouring page that isn't mapped reads as zeros."""
        if not (page := self._page(root, address)):
            return None
        before, after = (self._page(root, address + step) or bytes(PAGE) for step in (-PAGE, PAGE))
        middle = PAGE + address % PAGE
        return (before + page + after)[middle - REACH : middle + REACH]

    def close(self) -> None:
        self._ram.close()
        os.close(self._descriptor)


class Sampler:
    """Layouts are spread over terabytes, so an address alone identifies a piece of code."""

    def __init__(self, memory: SharedMemory, monitor: Path) -> None:
        self.counts: Counter[int] = Counter()
        self.code: dict[int, bytes] = {}
        self.idle = 0
        self._roots: dict[int, int] = {}  # the last that mapped code in each region
        self._memory = memory
        self._monitor = monitor
        self._stop = threading.Event()
        self._failure: Exception | None = None

    def _take(self, qmp: Qmp) -> None:
        found = REGISTERS.search(qmp.monitor("info registers"))
        if not found:
            return
        address, is_halted, root = (int(field, 16) for field in found.groups())
        if is_halted:
            self.idle += 1
            return
        self.counts[address] += 1
        if address not in self.code:
            self._read_code(address, root)

    def _read_code(self, address: int, sampled_root: int) -> None:
        """The CPU runs on between one register and the next, so that root may be another's."""
        region = address // REGION_BYTES
        for root in (sampled_root, self._roots.get(region)):
            if root and (code := self._memory.code_around(root, address)):
                self.code[address] = code
                self._roots[region] = root
                return

    def _loop(self) -> None:
        try:
            with closing(Qmp(self._monitor)) as qmp:
                while not self._stop.is_set():
                    self._take(qmp)
                    time.sleep(SECONDS_BETWEEN_SAMPLES)
        except (OSError, RiffleError) as error:
            self._failure = error

    @contextmanager
    def sampling(self) -> Iterator[None]:
        thread = threading.Thread(target=self._loop, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stop.set()
            thread.join()
        if self._failure:
            raise self._failure

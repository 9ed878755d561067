"""VT-d's tables, walked from its registers as a device's request would be."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from riffle.audit.paging import FRAME, LARGE
from riffle.audit.snapshot import PAGE, Snapshot
from riffle.guest.qmp import Qmp

UNIT = re.compile(r"([0-9a-f]+)-[0-9a-f]+ \(.*\): intel_iommu$", re.MULTILINE)
STATUS = 0x1C
ROOT = 0x20
TRANSLATING = 1 << 31
PRESENT = 1 << 0
UNTRANSLATED = 3 << 2  # a device's entry can let it, or addresses that it vouches for, pass
READ_OR_WRITE = 3
LEVELS = 7
DEVICES_PER_BUS = 256
APIC_ENABLED = re.compile(r"\bSPIV\s+0x[0-9a-f]+ APIC enabled")


@dataclass
class Domain:
    devices: list[int] = field(default_factory=list)
    frames: set[int] = field(default_factory=set)


class Iommu:
    """Read it while the guest is stopped."""

    def __init__(self, qmp: Qmp, memory: Snapshot) -> None:
        unit = UNIT.search(qmp.monitor("info mtree").replace("\r", ""))
        self.registers = int(unit[1], 16) if unit else None
        self.is_translating = False
        self.takes_messages = bool(APIC_ENABLED.search(qmp.monitor("info lapic")))
        self.root: int | None = None
        self.tables: set[int] = set()
        self.domains: dict[int, Domain] = defaultdict(Domain)  # by top table
        self.free_devices: list[int] = []
        if self.registers is not None:
            self.is_translating = bool(_register(qmp, self.registers + STATUS, "w") & TRANSLATING)
            if self.is_translating:
                self._read_root(memory, _register(qmp, self.registers + ROOT, "g") & FRAME)

    def _read_root(self, memory: Snapshot, root: int) -> None:
        self.root = root
        self.tables.add(root)
        for bus, entry in enumerate(memory.table(root)[::2]):
            if entry & PRESENT:
                self._read_bus(memory, bus, entry & FRAME)

    def _read_bus(self, memory: Snapshot, bus: int, table: int) -> None:
        self.tables.add(table)
        words = memory.table(table)
        for function, (low, high) in enumerate(zip(words[::2], words[1::2], strict=True)):
            device = bus * DEVICES_PER_BUS + function
            if low & PRESENT and low & UNTRANSLATED:
                self.free_devices.append(device)
            elif low & PRESENT:
                domain = self.domains[low & FRAME]
                domain.devices.append(device)
                self._descend(memory, low & FRAME, (high & LEVELS) + 1, domain)

    def _descend(self, memory: Snapshot, table: int, level: int, domain: Domain) -> None:
        self.tables.add(table)
        for entry in memory.table(table):
            if not entry & READ_OR_WRITE:
                continue
            if level > 0 and not entry & LARGE:
                self._descend(memory, entry & FRAME, level - 1, domain)
            else:
                domain.frames.update(
                    range(entry & FRAME, (entry & FRAME) + (PAGE << 9 * level), PAGE)
                )


def _register(qmp: Qmp, address: int, width: str) -> int:
    return int(qmp.monitor(f"xp/1{width}x {address:#x}").split()[-1], 16)

"""The driver of test/devices aims its device at a page table, and the host looks at the table."""

from dataclasses import replace

from riffle.audit.examination import booted
from riffle.audit.observation import Observation, run
from riffle.audit.paging import ENTRIES
from riffle.audit.snapshot import WORD
from riffle.faults.catalogue import WENT_THROUGH
from riffle.guest import transfer
from riffle.guest.machine import Configuration
from riffle.paths import BUILD

FILES = (BUILD / "test" / "devices" / "stray.component", BUILD / "programs" / "ask_stray")
# The driver's device: a second generator of random numbers, which are what it writes.
DEVICE = "virtio-rng-pci,disable-legacy=on"
START = "service start ./stray.component && ./ask_stray own"
MEMORY_BYTES = 96 << 20


def attempt(configuration: Configuration, *, moves: bool) -> str:
    """Return what the system logged, and whether the write landed."""
    with booted(replace(configuration, memory=MEMORY_BYTES, devices=(DEVICE,))) as (machine, qmp):
        for file in FILES:
            transfer.put(machine.channel, file, f"/root/{file.name}")
        run(machine, START + " && rerand stray" * moves)
        seen = Observation(machine, qmp)
        (root,) = seen.instances("vfs")
        entries = (root + index * WORD.size for index in range(ENTRIES // 2))
        unused = [it for it in entries if not seen.memory.word(it)][-1]
        log = run(machine, f"./ask_stray aim {unused}; ./ask_stray own; dmesg").decode()
        has_landed = int(qmp.monitor(f"xp/1gx {unused:#x}").split()[-1], 16) != 0
    return log + WENT_THROUGH * has_landed

"""The attack that LAZARUS stops: an unprivileged program times faults to find the kernel's pages.

The program is helped: it is told which gigabyte the kernel's code is in, and has only to find the
2 MiB slot. A second round looks for the entry code among its dummies.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from riffle.audit.observation import Observation, run
from riffle.guest import transfer
from riffle.guest.machine import Machine
from riffle.paths import BUILD

PROGRAM = "probe_kernel"
SLOTS = 512
SLOT_BYTES = 1 << 21


@dataclass(frozen=True)
class Probe:
    """Typical times in cycles, for each slot of a window."""

    target: str
    real_slots: Sequence[int]
    faults: Sequence[float]
    prefetches: Sequence[float]

    def rank(self, times: Sequence[float]) -> int:
        """Return how many guesses it takes, trying the slots that stand out most first."""
        usual = sorted(times)[len(times) // 2]
        best = max(abs(times[slot] - usual) for slot in self.real_slots)
        others = (time for slot, time in enumerate(times) if slot not in self.real_slots)
        return 1 + sum(abs(time - usual) >= best for time in others)


def _probe(machine: Machine, target: str, addresses: Sequence[int], rounds: int) -> Probe:
    """Probe, in each slot, the offset that is mapped in the real one."""
    window = addresses[0] & -(SLOTS * SLOT_BYTES)
    first = window + addresses[0] % SLOT_BYTES
    lines = run(machine, f"/tmp/{PROGRAM} {first:#x} {SLOTS} {rounds}").splitlines()
    faults, prefetches = zip(*(map(float, line.split()) for line in lines), strict=True)
    slots = {(address - window) // SLOT_BYTES for address in addresses}
    return Probe(target, sorted(slots & set(range(SLOTS))), faults, prefetches)


def attack(machine: Machine, seen: Observation, rounds: int) -> list[Probe]:
    transfer.put(machine.channel, BUILD / "programs" / PROGRAM, f"/tmp/{PROGRAM}")
    code = seen.kernel_code[0].address
    nearby = [it.address for it in seen.kernel_pages if abs(it.address - code) < SLOTS * SLOT_BYTES]
    return [
        _probe(machine, "kernel", [code, *nearby], rounds),
        _probe(machine, "entry code", [seen.memory.registers["IDT"]], rounds),
    ]

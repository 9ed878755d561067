"""Counts a workload under the model of cycles, so that the host's pace leaves no trace.

A count is of a *window*: the command, and then all that it left to be done later. It begins on a
machine with nothing left to do, and the count of an empty window is taken off. Moves come by the
clock, and so would fall in or out by chance: moves.py charges them at their rate instead.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from typing import NamedTuple

from riffle.bench import cycles, moves
from riffle.bench.model import Side, System, Timing, Workload
from riffle.bench.runner import HANG_SECONDS, Guest, Inputs, scratch_inputs
from riffle.errors import RiffleError

Counts = dict[str, float]

# An instruction takes a nanosecond. An idle guest keeps the host's time: if it skipped ahead, it
# would count thousands of ticks whenever it waited for the disk or for its next command.
PACE = {"path": "/machine", "property": "icount-shift", "value": 0}
BOOT_PACE = ("-icount", "shift=3")  # at 8 ns an instruction, a boot's delays are soon over
SLOWDOWN = 10  # more than the model's
# Writes reach the disk, and the kernel's sweep, which takes half a second, wipes the freed frames.
SETTLE = "sync && sleep 0.55"
NOTHING = "true"
WORD_BYTES = 8  # to the guest's clock, each word of a string instruction is an instruction
TRIAL_OPERATIONS = 64
COUNTED_INSTRUCTIONS = 20e6  # of a microbenchmark


class Count(NamedTuple):
    """Of one run, or of one operation."""

    counts: Counts
    moves: float  # that were charged to it


class Plan(NamedTuple):
    run: Callable[[], object]  # in a guest that is running
    empty: str  # a command with all of that but the work
    operations: int = 1


def _combined(first: Mapping[str, float], second: Mapping[str, float], weight: float) -> Counts:
    return {name: max(0.0, value + weight * second[name]) for name, value in first.items()}


class CountingGuest(Guest):
    hang_seconds = SLOWDOWN * HANG_SECONDS

    def __init__(self, system: System, inputs: Inputs, *, serves: bool = False) -> None:
        self._model = cycles.Model()
        self._is_counting = False
        super().__init__(system, inputs, (*BOOT_PACE, *self._model.options), serves=serves)
        self.qmp.execute("qom-set", PACE)

    def window(self, action: Callable[[], object]) -> Counts:
        before = self._model.counts(self.qmp)
        with self.running():
            action()
            self.execute(SETTLE)
        return _combined(self._model.counts(self.qmp), before, -1)

    def window_of(self, command: str) -> Counts:
        return self.window(partial(self.execute, command))

    def excess(self, action: Callable[[], object], empty: str) -> Counts:
        """Return what the action takes more than the empty command. This turns the model on."""
        if not self._is_counting:
            self._is_counting = True
            self._model.start(self.qmp)
        self.window_of(empty)  # finishes what was left to do, and fills the model's caches
        overhead = self.window_of(empty)
        return _combined(self.window(action), overhead, -1)


@contextmanager
def booted(system: System) -> Iterator[CountingGuest]:
    with scratch_inputs() as inputs, closing(CountingGuest(system, inputs)) as guest:
        yield guest


def counted(guest: CountingGuest, command: str, empty: str = NOTHING) -> Counts:
    """Nothing should move meanwhile."""
    return guest.excess(partial(guest.execute, command), empty)


def _run(guest: Guest, workload: Workload, expected: bytes) -> None:
    if guest.perform(workload) != expected and workload.timing is Timing.HOST:
        raise RiffleError(f"`{workload.command}` printed something else this time")


def _operations(guest: CountingGuest, command: str) -> int:
    """By the guest's clock, and a power of two, so that each boot chooses about the same."""
    nanoseconds = int(guest.ask(command.format(count=TRIAL_OPERATIONS)).split()[1])
    doublings = round(math.log2(COUNTED_INSTRUCTIONS / max(1, nanoseconds)))
    return TRIAL_OPERATIONS << max(0, doublings)


def _warm_up(guest: CountingGuest, workload: Workload) -> Plan:
    if not (command := workload.counted_command):
        expected = guest.warm_up(workload)
        return Plan(partial(_run, guest, workload, expected), NOTHING)
    if operations := workload.counted_operations:
        guest.warm_up(workload)
    else:
        operations = _operations(guest, command)
    some, none = command.format(count=operations), command.format(count=0)
    return Plan(partial(guest.execute, some), none, operations)


def _add_moves(guest: CountingGuest, work: Counts, schedule: moves.Schedule) -> Count:
    total, made = work, 0.0
    charges = schedule.charges(work["instructions"] + work["string_bytes"] / WORD_BYTES)
    overhead = guest.window_of(moves.NO_MOVE)
    for times, names in charges.items():
        cost = _combined(guest.window_of(moves.command(names)), overhead, -1)
        total = _combined(total, cost, times)
        made += times * len(names)
    return Count(total, made)


def count(side: Side, inputs: Inputs) -> Count:
    """In a boot of its own."""
    serves = side.workload.client is not None
    with closing(CountingGuest(side.system, inputs, serves=serves)) as guest:
        guest.prepare(side.workload)
        schedule = moves.Schedule(guest) if side.system.moves else None
        plan = _warm_up(guest, side.workload)
        if schedule:
            schedule.hold(plan.run)
        work = guest.excess(plan.run, plan.empty)
        total, made = _add_moves(guest, work, schedule) if schedule else (work, 0)
    return Count({name: value / plan.operations for name, value in total.items()}, made)

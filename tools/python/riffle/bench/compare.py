"""Measures benchmarks, and returns their entries of the report.

The host is noisy, so the sides take turns, and each ratio is of two runs from one round.
Instruction counts are steady but hide the cost of the MMU, so they never stand alone.
"""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from riffle.bench.model import Benchmark, Side, Timing
from riffle.bench.progress import Progress
from riffle.bench.runner import Guests
from riffle.errors import RiffleError

Entry = dict[str, Any]
PAGE_BYTES = 4096
COUNTED_SECONDS = 0.05  # of a microbenchmark, at its measured pace
MOST_COUNTED_RUNS = 1000


@dataclass(frozen=True)
class Effort:
    runs: int
    runs_if_long: int
    counts: bool
    measures_memory: bool

    def runs_of(self, benchmark: Benchmark) -> int:
        return self.runs_if_long if benchmark.is_long else self.runs

    def steps(self, batch: Sequence[Benchmark]) -> int:
        """How often the batch will advance the progress bar."""
        counted = self.counts and batch[0].counts_instructions
        return len(_sides(batch)) * (1 + self.runs_of(batch[0]) + counted)


def _sides(batch: Sequence[Benchmark]) -> list[Side]:
    return list(dict.fromkeys(side for benchmark in batch for side in benchmark.sides))


def batches(benchmarks: Sequence[Benchmark]) -> list[list[Benchmark]]:
    """Benchmarks that have one baseline are measured together, and share its runs."""
    found: dict[Side, list[Benchmark]] = {}
    for benchmark in benchmarks:
        found.setdefault(benchmark.sides[0], []).append(benchmark)
    return list(found.values())


def _measure_of(benchmark: Benchmark, samples: dict[Side, list[float]]) -> Entry:
    ours = samples[benchmark.subject]
    if not benchmark.baseline:
        return {"subject": ours}
    theirs = samples[benchmark.baseline]
    ratios = [one / other for one, other in zip(ours, theirs, strict=True)]
    return {
        "baseline": theirs,
        "subject": ours,
        "ratio": statistics.median(ratios),
        "lowest": min(ratios),
        "highest": max(ratios),
    }


def _times(
    sides: list[Side], runs: int, guests: Guests, progress: Progress
) -> dict[Side, list[float]]:
    outputs = set()
    for side in sides:
        outputs.add(guests.of(side).warm_up(side.workload))
        progress.advance()
    if sides[0].workload.timing is Timing.HOST and len(outputs) > 1:
        raise RiffleError(f"its sides print different things: {' and '.join(map(repr, outputs))}")
    times: dict[Side, list[float]] = {side: [] for side in sides}
    for run in range(runs):
        for side in reversed(sides) if run % 2 else sides:
            times[side].append(guests.of(side).seconds(side.workload))
            progress.advance()
    return times


def _count_operation(side: Side, seconds: float, guests: Guests) -> float:
    """The difference between two runs leaves out starting and ending. No move may fall in one."""
    configuration = side.system.configuration
    if side.system.moves:
        kept = [word for word in configuration.boot_options if not word.startswith("rerand=")]
        configuration = replace(configuration, boot_options=(*kept, "rerand=off"))
    still = replace(side, system=replace(side.system, configuration=configuration))
    guest = guests.of(still, counting=True)
    guest.copy_in(side.workload.inputs)
    operations = side.workload.counted_operations or max(1, round(COUNTED_SECONDS / seconds))
    warm_up = side.workload.counted_operations or 0
    totals = []
    for count in (warm_up, 0, operations):
        guest.ask(str(side.workload.counted_command).format(count=count))
        totals.append(guest.instructions())
    return max(1, (totals[2] - totals[1]) - (totals[1] - totals[0])) / operations


def _count_runs(side: Side, guests: Guests, *, every_move: bool) -> tuple[float, int]:
    """Return the instructions of a run, and the moves that were made while they were counted."""
    guest = guests.of(side, counting=True)
    guest.warm_up(side.workload)
    first = guest.generations()
    instructions = 0
    for runs in range(1, MOST_COUNTED_RUNS + 1):
        before = guest.instructions()
        guest.seconds(side.workload)
        instructions += guest.instructions() - before
        moves = sum(guest.generations()) - sum(first)
        if not every_move or moves >= len(first):
            return instructions / runs, moves
    raise RiffleError(f"only {moves} moves were made in {MOST_COUNTED_RUNS} runs")


def _describe(benchmark: Benchmark) -> Entry:
    subject, baseline = benchmark.subject, benchmark.baseline
    return {
        "name": benchmark.name,
        "command": subject.workload.command,
        "baseline": baseline and baseline.system.configuration.boot_options,
        "subject": subject.system.configuration.boot_options,
        "baseline_os": baseline and baseline.system.configuration.os,
        "subject_os": subject.system.configuration.os,
        "in_mean": benchmark.is_in_mean and baseline is not None,
    }


def measure(
    batch: Sequence[Benchmark], effort: Effort, guests: Guests, progress: Progress
) -> list[Entry]:
    sides, first = _sides(batch), batch[0]
    times = _times(sides, effort.runs_of(first), guests, progress)
    samples = {"seconds": times}
    moves: dict[Side, int] = {}
    if effort.measures_memory and first.measures_memory:
        samples["bytes"] = {
            side: [max(PAGE_BYTES, guests.of(side).peak_bytes(side.workload))] for side in sides
        }
    if effort.counts and first.counts_instructions:
        counts = samples["instructions"] = {}
        for side in sides:
            if side.workload.counted_command:
                count = _count_operation(side, statistics.median(times[side]), guests)
            else:
                count, moves[side] = _count_runs(side, guests, every_move=first.counts_every_move)
            counts[side] = [count]
            progress.advance()
    entries = []
    for benchmark in batch:
        entry = _describe(benchmark)
        entry |= {key: _measure_of(benchmark, values) for key, values in samples.items()}
        if benchmark.subject.system.moves and benchmark.subject in moves:
            entry["instructions"]["moves"] = moves[benchmark.subject]
        entries.append(entry)
    return entries

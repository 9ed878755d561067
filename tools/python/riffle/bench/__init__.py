"""`riffle bench`: runs workloads under two configurations, and reports ratios.

The host is noisy, so the two guests take turns, and each ratio is of two runs that are neighbours
in time. Instruction counts are steady but hide the cost of the MMU, so they never stand alone.
"""

import argparse
import json
import statistics
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from riffle.bench import pauses
from riffle.bench.runner import booted, instructions
from riffle.bench.suite import BENCHMARKS, Benchmark
from riffle.build import build, cached_settings, settings_from
from riffle.errors import RiffleError, UsageError, say
from riffle.paths import replacing

FORMAT_VERSION = 1
ROW = "{:<22}{:>9}{:>9}{:>8}  {:<13}{:>12}{:>8}"
HEADINGS = ("benchmark", "baseline", "subject", "time", "range", "instructions", "memory")


@dataclass(frozen=True)
class Measure:
    """Samples of one quantity, in pairs, and their ratios' median and extremes."""

    baseline: Sequence[float]
    subject: Sequence[float]
    ratio: float
    lowest: float
    highest: float

    @classmethod
    def of(cls, baseline: Sequence[float], subject: Sequence[float]) -> "Measure":
        ratios = [ours / theirs for theirs, ours in zip(baseline, subject, strict=True)]
        return cls(baseline, subject, statistics.median(ratios), min(ratios), max(ratios))


def _measure(benchmark: Benchmark, runs: int, counts: bool, scratch: Path) -> dict[str, Measure]:
    workload = benchmark.workload
    if benchmark.prepare:
        benchmark.prepare()
    shared, ours, theirs = (
        [make(Path(tempfile.mkdtemp(dir=scratch))) for make in makers]
        for makers in (workload.inputs, benchmark.subject_inputs, benchmark.baseline_inputs)
    )
    with (
        booted(benchmark.baseline, workload, shared + theirs) as baseline,
        booted(benchmark.subject, workload, shared + ours) as subject,
    ):
        if baseline.output != subject.output:
            raise RiffleError(f"{benchmark.name} prints different things on its two sides")
        times: dict[object, list[float]] = {baseline: [], subject: []}
        for run in range(runs):
            for side in (subject, baseline) if run % 2 else (baseline, subject):
                times[side].append(side.seconds())
        measures = {"seconds": Measure.of(times[baseline], times[subject])}
        if benchmark.measures_memory:
            measures["bytes"] = Measure.of([baseline.peak_bytes()], [subject.peak_bytes()])
    if counts:
        measures["instructions"] = Measure.of(
            [instructions(benchmark.baseline, workload, shared + theirs)],
            [instructions(benchmark.subject, workload, shared + ours)],
        )
    return measures


def _row(name: str, measures: dict[str, Measure]) -> str:
    time = measures["seconds"]
    return ROW.format(
        name,
        *(f"{statistics.median(side):.3f} s" for side in (time.baseline, time.subject)),
        f"{time.ratio:.3f}x",
        f"{time.lowest:.2f} to {time.highest:.2f}",
        *(
            f"{measures[key].ratio:.3f}x" if key in measures else "-"
            for key in ("instructions", "bytes")
        ),
    )


def _select(names: Sequence[str]) -> list[str]:
    """A benchmark answers to its name, and to each half of it."""
    every = [*(bench.name for bench in BENCHMARKS), pauses.NAME]
    answers = {name: {name, *name.split("/")} for name in every}
    for name in names:
        if not any(name in known for known in answers.values()):
            raise UsageError(f"{name}: no such benchmark; choose from {', '.join(answers)}")
    return [name for name in every if not names or answers[name] & set(names)]


def main(arguments: argparse.Namespace) -> int:
    selected = _select(arguments.names)
    benchmarks = [bench for bench in BENCHMARKS if bench.name in selected]
    build("images", "bench_programs", settings=settings_from(arguments))
    seed = int(cached_settings()["RIFFLE_SEED"])
    say(f"measuring the build from seed {seed}, in {arguments.runs} pairs of runs each")
    if benchmarks:
        print(ROW.format(*HEADINGS), flush=True)
    results: list[dict[str, object]] = []
    for benchmark in benchmarks:
        with tempfile.TemporaryDirectory(prefix="riffle-bench-") as scratch:
            measures = _measure(benchmark, arguments.runs, not arguments.no_counts, Path(scratch))
        print(_row(benchmark.name, measures), flush=True)
        results.append(
            {
                "name": benchmark.name,
                "command": benchmark.workload.command,
                "baseline": benchmark.baseline.boot_options,
                "subject": benchmark.subject.boot_options,
                **{key: asdict(measure) for key, measure in measures.items()},
            }
        )
    if pauses.NAME in selected:
        results.append(pauses.measure())
    if arguments.json:
        report = {"version": FORMAT_VERSION, "seed": seed, "benchmarks": results}
        with replacing(arguments.json) as draft:
            draft.write_text(json.dumps(report, indent=2) + "\n")
    return 0

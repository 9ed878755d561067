"""Measures benchmarks until they are precise enough, and returns their entries of the report."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace

from riffle.bench import estimates
from riffle.bench.layout import Entry
from riffle.bench.model import DEFENCE_GROUPS, Benchmark, Side, group_of
from riffle.bench.sampling import ROUNDS_A_BOOT, Samples

QUANTITIES = ("seconds", "cycles", "instructions", "bytes")
CONTROL = "control"
DEFAULT_RUNS = 5
FEW_RUNS = 3
FIRST_BOOTS = 2
CLOSE_ENOUGH = 0.005  # a margin of cycles, as a share of the ratio, that spares a third boot
MOST_RUNS = 30  # on each side, in search of a precision


@dataclass(frozen=True)
class Effort:
    runs: int | None = None  # as the user asked
    precision: float | None = None  # the margin to reach, as a share of the ratio
    counts: bool = True
    is_quick: bool = False

    def rounds_of(self, benchmark: Benchmark) -> int:
        return self.runs or (FEW_RUNS if benchmark.is_long or self.is_quick else DEFAULT_RUNS)

    @property
    def boots(self) -> int:
        """That count each side, at first."""
        return (self.runs or FIRST_BOOTS) if self.counts else 0

    @property
    def judged(self) -> str:
        """The quantity whose precision matters."""
        return "cycles" if self.counts else "seconds"

    def steps(self, batch: Sequence[Benchmark]) -> int:
        """About how often the batch will advance the progress bar."""
        return len(_sides(batch)) * (2 + self.rounds_of(batch[0]) + self.boots)


def _sides(batch: Sequence[Benchmark]) -> list[Side]:
    return list(dict.fromkeys(side for benchmark in batch for side in benchmark.sides))


def _control(batch: Sequence[Benchmark]) -> list[Benchmark]:
    first = batch[0]
    if not first.baseline:
        return []
    name = f"{group_of(first.name)}/{CONTROL}/{first.name.rpartition('/')[2]}"
    twin = replace(first.baseline, is_twin=True)
    return [replace(first, name=name, subject=twin, is_rebuilt=None, is_control=True)]


def batches(group: Sequence[Benchmark]) -> list[list[Benchmark]]:
    """Those that share sides are measured together. Each workload of the defences gets a control,
    and in any other group the first does."""
    found: dict[object, list[Benchmark]] = {}
    has_columns = any(group_of(it.name) in DEFENCE_GROUPS for it in group)
    for it in group:
        found.setdefault(it.name.rpartition("/")[2] if has_columns else it.sides[0], []).append(it)
    compared = [batch for batch in found.values() if batch[0].baseline]
    for batch in compared if has_columns else compared[:1]:
        batch.extend(_control(batch))
    return list(found.values())


def _describe(benchmark: Benchmark) -> Entry:
    subject, baseline = benchmark.subject, benchmark.baseline
    entry = {
        "name": benchmark.name,
        "command": subject.workload.command,
        "baseline": baseline and baseline.system.configuration.boot_options,
        "subject": subject.system.configuration.boot_options,
        "baseline_os": baseline and baseline.system.configuration.os,
        "subject_os": subject.system.configuration.os,
        "in_mean": benchmark.is_in_mean and baseline is not None,
        "is_control": benchmark.is_control,
    }
    if benchmark.against:
        entry |= {"against": benchmark.against, "rebuilt": benchmark.is_rebuilt}
    return entry


def _entry(benchmark: Benchmark, samples: Samples) -> Entry:
    entry = _describe(benchmark)
    sides = {"baseline": benchmark.baseline, "subject": benchmark.subject}
    roles = {role: side for role, side in sides.items() if side}
    for key in QUANTITIES:
        values = {role: list(samples.values[key, side]) for role, side in roles.items()}
        if not values["subject"]:
            continue
        estimate = estimates.paired if key == "seconds" else estimates.independent
        entry[key] = estimate(values["subject"], values["baseline"]) if len(roles) > 1 else values
        entry[key]["seeds"] = {role: list(samples.seeds[key, it]) for role, it in roles.items()}
    if ours := samples.counts[benchmark.subject]:
        entry["counts"] = {
            role: {
                name: estimates.stored(
                    statistics.fmean(it.counts[name] for it in samples.counts[side])
                )
                for name in ours[0].counts
            }
            for role, side in roles.items()
        }
        if benchmark.subject.system.moves:
            entry["instructions"]["moves"] = round(statistics.fmean(it.moves for it in ours), 1)
    return entry


def _is_final(entry: Entry, effort: Effort) -> bool:
    measure = entry[effort.judged]
    if "ratio" not in measure:
        return True
    has_enough = len(measure["subject"]) >= FEW_RUNS
    if effort.precision is None:
        is_close = estimates.margin(measure) <= CLOSE_ENOUGH * measure["ratio"]
        return has_enough or is_close or effort.runs is not None
    # Two samples that agree by chance must not end the search.
    is_reached = has_enough and estimates.margin(measure) <= effort.precision * measure["ratio"]
    entry["precision"] = {"of": effort.judged, "wanted": effort.precision, "reached": is_reached}
    return is_reached or len(measure["subject"]) >= MOST_RUNS


def measure(
    batch: Sequence[Benchmark], effort: Effort, samples: Samples
) -> tuple[list[Entry], dict[str, Exception]]:
    """Return the entries, and why the others failed."""
    with_memory = batch[0].measures_memory and not effort.is_quick
    samples.time(_sides(batch), effort.rounds_of(batch[0]), with_memory=with_memory)
    entries: dict[str, Entry] = {}
    failures: dict[str, Exception] = {}

    def unfinished() -> list[Benchmark]:
        waiting = [it for it in batch if it.name not in entries]
        for benchmark in waiting:
            for side in set(benchmark.sides) & set(samples.errors):
                failures.setdefault(benchmark.name, samples.errors[side])
        return [it for it in waiting if it.name not in failures]

    samples.count(_sides(unfinished()), effort.boots)
    while waiting := unfinished():
        drafts = (_entry(benchmark, samples) for benchmark in waiting)
        entries |= {entry["name"]: entry for entry in drafts if _is_final(entry, effort)}
        if not (sides := _sides(unfinished())):
            break
        if effort.counts:
            samples.count(sides, 1)
        else:
            left = MOST_RUNS - len(samples.values["seconds", sides[0]])
            samples.time(sides, min(ROUNDS_A_BOOT, left), with_memory=False)
    return [entries[it.name] for it in batch if it.name in entries], failures

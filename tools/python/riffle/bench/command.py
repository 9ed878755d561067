"""Chooses the benchmarks, runs them a group at a time, and writes the report.

A benchmark that fails costs only its own figures: the rest go on, and the status is 1.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from riffle.bench import compare, own_workload, plots, suite, tables
from riffle.bench.compare import Effort, Entry
from riffle.bench.model import Benchmark, Study
from riffle.bench.progress import Progress
from riffle.bench.runner import Guests, scratch_inputs
from riffle.building.build import build, cached_settings, settings_from
from riffle.errors import STATUS_FAILED, STATUS_USAGE, RiffleError, UsageError, say
from riffle.guest.machine import HostDiskError, SystemFailedError
from riffle.paths import BUILD, replacing

FORMAT_VERSION = 1
DEFAULT_RUNS = 5
FEW_RUNS = 3
STEPS_OF_A_STUDY = 30
DEFAULT_PLOTS = BUILD / "bench" / "plots"

Item = Benchmark | Study


def _answers_to(name: str, wanted: str) -> bool:
    return f"{name}/".startswith(f"{wanted}/") or name.rpartition("/")[2] == wanted


def select(items: Sequence[Item], names: Sequence[str]) -> list[Item]:
    """A name is a benchmark's, its start up to a slash, or its last part."""
    for name in names:
        if not any(_answers_to(item.name, name) for item in items):
            groups = ", ".join(dict.fromkeys(tables.group_of(item.name) for item in items))
            raise UsageError(f"{name}: no such benchmark; see --list, or choose from {groups}")
    return [item for item in items if any(_answers_to(item.name, name) for name in names)]


def _chosen(arguments: argparse.Namespace) -> list[Item]:
    items = suite.everything(arguments.boot)
    own = own_workload.benchmarks(arguments)
    if arguments.names or own:
        return [*select(items, arguments.names), *own]
    return [item for item in items if item.is_quick or not arguments.quick]


class Campaign:
    def __init__(self, items: Sequence[Item], effort: Effort, guests: Guests) -> None:
        self.entries: list[Entry] = []
        self.failures: dict[str, str] = {}
        self._effort = effort
        self._guests = guests
        self._groups: dict[str, list[Item]] = {}
        for item in items:
            self._groups.setdefault(tables.group_of(item.name), []).append(item)
        steps = sum(effort.steps(it) for group in self._groups.values() for it in _batches(group))
        self._progress = Progress(steps + STEPS_OF_A_STUDY * len(_studies(items)))

    def run(self, show: Callable[[str, Sequence[Entry]], None], save: Callable[[], None]) -> None:
        """Saves after each measurement, so that a run which is cut off keeps what it has."""
        for name, group in self._groups.items():
            start = len(self.entries)
            for batch in _batches(group):
                measure = partial(
                    compare.measure, batch, self._effort, self._guests, self._progress
                )
                self._attempt(batch, self._effort.steps(batch), measure)
                save()
            self._guests.close()
            for study in _studies(group):
                self._attempt([study], STEPS_OF_A_STUDY, partial(_entries_of, study))
                save()
            self._progress.hide()
            show(name, self.entries[start:])

    def _attempt(
        self, items: Sequence[Item], steps: int, measure: Callable[[], list[Entry]]
    ) -> None:
        self._progress.begin(items[0].name, steps)
        try:
            self.entries += measure()
        except (RiffleError, OSError, ValueError) as error:  # a guest may die, or print nonsense
            is_usage = isinstance(error, RiffleError) and error.status == STATUS_USAGE
            if is_usage or isinstance(error, HostDiskError):
                raise
            self._guests.close()
            self._progress.hide()
            report = error.report if isinstance(error, SystemFailedError) else ()
            say("\n".join([f"{', '.join(item.name for item in items)}: {error}", *report]))
            self.failures |= {item.name: str(error) for item in items}


def _entries_of(study: Study) -> list[Entry]:
    return [study.measure()]


def _batches(items: Sequence[Item]) -> list[list[Benchmark]]:
    return compare.batches([item for item in items if isinstance(item, Benchmark)])


def _studies(items: Sequence[Item]) -> list[Study]:
    return [item for item in items if isinstance(item, Study)]


def _prepare_systems(items: Sequence[Item]) -> None:
    systems = (side.system for batch in _batches(items) for it in batch for side in it.sides)
    for prepare in dict.fromkeys(system.prepare for system in systems if system.prepare):
        say("bringing the system to compare with up to date; the first time takes minutes")
        prepare()


def _show(group: str, entries: Sequence[Entry], *, as_markdown: bool) -> None:
    for table in tables.of_group(group, entries):
        print(table.markdown() if as_markdown else table.text(), flush=True)


def _draw(entries: Sequence[Entry], folder: Path) -> None:
    drawings = plots.draw_all(entries)
    for name, drawing in drawings.items():
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(folder / f"{name}.svg") as draft:
            draft.write_text(drawing, encoding="utf-8")
    if drawings:
        say(f"drew {', '.join(f'{name}.svg' for name in drawings)} in {folder}")


def _show_again(arguments: argparse.Namespace) -> int:
    """Of two entries with one name the later counts, so a group can be measured again alone."""
    entries: dict[str, Entry] = {}
    for path in arguments.reports:
        try:
            report = json.loads(path.read_bytes())
            if report["version"] != FORMAT_VERSION:
                raise UsageError(
                    f"--from {path}: its version is {report['version']}, not {FORMAT_VERSION}"
                )
            for group, members in tables.grouped(report["benchmarks"]).items():
                tables.of_group(group, members)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise UsageError(f"--from {path}: not a report of `riffle bench --json`") from None
        entries |= {entry["name"]: entry for entry in report["benchmarks"]}
        if report.get("failures"):
            say(f"{path} lacks these, which failed: {', '.join(report['failures'])}")
    wanted = [
        entry
        for name, entry in entries.items()
        if not arguments.names or any(_answers_to(name, it) for it in arguments.names)
    ]
    if not wanted:
        raise UsageError(f"--from {arguments.reports[0]}: it has no such benchmark")
    for group, members in tables.grouped(wanted).items():
        _show(group, members, as_markdown=arguments.markdown)
    _draw(wanted, arguments.plots or DEFAULT_PLOTS)
    return 0


def _write_report(path: Path | None, seed: int, campaign: Campaign) -> None:
    if path is None:
        return
    report: dict[str, Any] = {
        "version": FORMAT_VERSION,
        "seed": seed,
        "benchmarks": campaign.entries,
        "means": tables.means(campaign.entries),
        "failures": campaign.failures,
    }
    with replacing(path) as draft:
        draft.write_text(json.dumps(report, indent=2) + "\n")


def main(arguments: argparse.Namespace) -> int:
    if arguments.reports:
        return _show_again(arguments)
    items = _chosen(arguments)
    if arguments.list:
        print("\n".join(item.name for item in items))
        return 0
    build("images", "sysroot", "bench_programs", settings=settings_from(arguments))
    _prepare_systems(items)
    seed = int(cached_settings()["RIFFLE_SEED"])
    runs = arguments.runs or (FEW_RUNS if arguments.quick else DEFAULT_RUNS)
    counts = not (arguments.no_counts or arguments.quick)
    effort = Effort(runs, arguments.runs or FEW_RUNS, counts, measures_memory=not arguments.quick)
    say(f"measuring the build from seed {seed}")
    with scratch_inputs() as inputs, closing(Guests(inputs)) as guests:
        campaign = Campaign(items, effort, guests)
        campaign.run(
            partial(_show, as_markdown=arguments.markdown),
            partial(_write_report, arguments.json, seed, campaign),
        )
    _draw(campaign.entries, arguments.plots or DEFAULT_PLOTS)
    if campaign.failures:
        say(f"these failed, and are in no table or mean: {', '.join(campaign.failures)}")
    return STATUS_FAILED if campaign.failures else 0

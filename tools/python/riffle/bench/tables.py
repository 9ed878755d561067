"""Turns the report's entries into tables, as text or as Markdown. It reads nothing but the JSON."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

Entry = dict[str, Any]
Row = list[str]

TIME_UNITS = ((1.0, "s"), (1e-3, "ms"), (1e-6, "us"), (1e-9, "ns"))
SECONDS_PER_US = 1e-6
SECONDS_PER_NS = 1e-9
KIBIBYTE = 1024
QUANTITIES = {"seconds": "time", "instructions": "instructions", "bytes": "memory"}
SIDE_NAMES = {
    "micro": ("Linux", "Riffle"),
    "programs": ("Linux", "Riffle"),
    "linux": ("Linux", "Riffle"),
    "scaling": ("each of a tenth", "each of all"),
}
MATRIX_GROUPS = ("defences", "micro-defences", "own")
UNAVERAGED_GROUPS = ("rerand", "scaling")
PAUSE_KEYS = ("median_pause_us", "worst_pause_us", "median_total_us", "worst_total_us")


@dataclass(frozen=True)
class Table:
    rows: Sequence[Row]  # the first holds the headings
    notes: Sequence[str] = ()

    def text(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        lines = [
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
            for name, *cells in self.rows
        ]
        return "\n".join([*lines, *self.notes, ""])

    def markdown(self) -> str:
        headings, *rows = self.rows
        rule = ["---", *("---:" for _ in headings[1:])]
        lines = [f"| {' | '.join(map(str.strip, row))} |" for row in (headings, rule, *rows)]
        return "\n".join([*lines, "", *(f"{note}\n" for note in self.notes)])


def group_of(name: str) -> str:
    return name.partition("/")[0]


def duration(seconds: float) -> str:
    scale, unit = next((pair for pair in TIME_UNITS if seconds >= pair[0]), TIME_UNITS[-1])
    return f"{seconds / scale:.{0 if seconds >= 100 * scale else 2}f} {unit}"


def _times(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.3f}x"


def _ratios(entries: Iterable[Entry], key: str) -> list[float]:
    return [entry[key]["ratio"] for entry in entries if entry["in_mean"] and key in entry]


def geometric_mean(entries: Iterable[Entry], key: str) -> float | None:
    ratios = _ratios(entries, key)
    return statistics.geometric_mean(ratios) if ratios else None


def mean_of_totals(entries: Iterable[Entry]) -> float:
    """A median passes over the few samples that a move fell in. This counts them all."""
    times = [entry["seconds"] for entry in entries if entry["in_mean"]]
    return statistics.geometric_mean(sum(it["subject"]) / sum(it["baseline"]) for it in times)


def _comparison_row(entry: Entry) -> Row:
    time = entry["seconds"]
    return [
        entry["name"],
        *(
            duration(statistics.median(time[side])) if side in time else "-"
            for side in ("baseline", "subject")
        ),
        _times(time.get("ratio")),
        f"{time['lowest']:.2f} to {time['highest']:.2f}" if "ratio" in time else "-",
        _times(entry.get("instructions", {}).get("ratio")),
        str(entry.get("instructions", {}).get("moves", "-")),
        _times(entry.get("bytes", {}).get("ratio")),
    ]


def _comparisons(group: str, entries: Sequence[Entry]) -> Table:
    sides = SIDE_NAMES.get(group, ("baseline", "subject"))
    rows = [["benchmark", *sides, "time", "range", "instructions", "moves", "memory"]]
    rows += map(_comparison_row, entries)
    notes = []
    averaged = [entry for entry in entries if entry["in_mean"]]
    if len(averaged) > 1 and group not in UNAVERAGED_GROUPS:
        time, count, memory = (_times(geometric_mean(entries, key)) for key in QUANTITIES)
        rows.append(["geometric mean", "", "", time, "", count, "", memory])
        if left_out := [entry["name"] for entry in entries if not entry["in_mean"]]:
            notes.append(f"Not in the mean: {', '.join(left_out)}.")
        if group in SIDE_NAMES:
            mean = _times(mean_of_totals(entries))
            notes.append(f"From total times in place of medians, so with every move: {mean}.")
    columns = [column for column in zip(*rows, strict=True) if set(column[1:]) - {"", "-"}]
    return Table([list(row) for row in zip(*columns, strict=True)], notes)


def by_configuration(entries: Iterable[Entry]) -> dict[str, dict[str, Entry]]:
    """Sort the entries of a group whose names are group/configuration/workload."""
    columns: dict[str, dict[str, Entry]] = {}
    for entry in entries:
        _, configuration, workload = entry["name"].split("/")
        columns.setdefault(configuration, {})[workload] = entry
    return columns


def _cell(entry: Entry | None, key: str) -> str:
    if not entry or key not in entry:
        return "-"
    measure = entry[key]
    if len(measure["subject"]) > 1:
        return f"{measure['ratio']:.2f} ({measure['lowest']:.2f}-{measure['highest']:.2f})"
    moves = f" ({measure['moves']} moves)" if "moves" in measure else ""
    return _times(measure["ratio"]) + moves


def _matrix(group: str, entries: Sequence[Entry], key: str) -> Table:
    columns = by_configuration(entries)
    workloads = dict.fromkeys(name for column in columns.values() for name in column)
    rows = [[f"{group}: {QUANTITIES[key]}", *columns]]
    rows += ([name, *(_cell(it.get(name), key) for it in columns.values())] for name in workloads)
    means = (_times(geometric_mean(column.values(), key)) for column in columns.values())
    rows.append(["geometric mean", *means])
    if key == "seconds" and all(any(it["in_mean"] for it in c.values()) for c in columns.values()):
        totals = (_times(mean_of_totals(column.values())) for column in columns.values())
        rows.append(["the same, from total times", *totals])
    left_out = dict.fromkeys(it["name"].split("/")[-1] for it in entries if not it["in_mean"])
    return Table(rows, [f"Not in the mean: {', '.join(left_out)}."] if left_out else [])


def _microseconds(values: Entry, keys: Iterable[str]) -> Row:
    return [duration(values[key] * SECONDS_PER_US) for key in keys]


def _pauses(entry: Entry) -> Table:
    rows = [[entry["name"], "moves", "median pause", "worst pause", "median total", "worst total"]]
    for case, components in entry.items():
        for name, times in components.items() if isinstance(components, dict) else ():
            label = name if name == case else f"  {name}"
            rows.append([label, str(times["moves"]), *_microseconds(times, PAUSE_KEYS)])
    return Table(rows)


def _structs(entry: Entry) -> Table:
    rows = [[entry["name"], "moves", "median pause", "worst pause", "median total", "worst total"]]
    for point in entry["points"]:
        label = f"{point['randomized']} of {entry['component']}'s {entry['structs']} structs"
        rows.append([label, str(point["moves"]), *_microseconds(point, PAUSE_KEYS)])
    return Table(rows)


def _padding(entry: Entry) -> Table:
    rows = [[f"{entry['name']} ({entry['component']})", "image", "growth", "state", "growth"]]
    for point in entry["points"]:
        row = [point["policy"]]
        for key in ("image_bytes", "state_bytes"):
            row += [
                f"{point[key] / KIBIBYTE:.0f} KiB",
                _times(point[key] / entry["points"][0][key]),
            ]
        rows.append(row)
    return Table(rows)


def _spread(point: Entry) -> Row:
    return [_times(point["ratio"]), f"{point['lowest']:.2f} to {point['highest']:.2f}"]


def _locks(entry: Entry) -> Table:
    rows = [[entry["name"], "median", "time", "range", "instructions", "writer's downtime"]]
    rows += (
        [
            f"{point['mebibytes']} MiB, {point['mode']}",
            duration(statistics.median(point["nanoseconds"]) * SECONDS_PER_NS),
            *_spread(point),
            _times(point.get("instructions_ratio")),
            duration(point["downtime_ns"] * SECONDS_PER_NS),
        ]
        for point in entry["points"]
    )
    return Table(rows)


def _engine(entry: Entry) -> Table:
    rows = [[entry["name"], "off", "on", "time", "range", "added to an instruction"]]
    for point in entry["points"]:
        off, on = (statistics.median(point[key]) * SECONDS_PER_NS for key in ("off_ns", "on_ns"))
        added = duration((on - off) / point["instructions"])
        rows.append([point["workload"], duration(off), duration(on), *_spread(point), added])
    return Table(rows)


STUDIES: dict[str, Callable[[Entry], Table]] = {
    "attest/engine-on": _engine,
    "attest/locks": _locks,
    "rerand/pause": _pauses,
    "rerand/state": _pauses,
    "rerand/structs": _structs,
    "padding/memory": _padding,
}


def of_group(group: str, entries: Sequence[Entry]) -> list[Table]:
    compared = [entry for entry in entries if "seconds" in entry]
    tables = []
    if group in MATRIX_GROUPS:
        keys = [key for key in QUANTITIES if any(key in entry for entry in compared)]
        tables += [_matrix(group, compared, key) for key in keys]
    elif compared:
        tables.append(_comparisons(group, compared))
    return tables + [STUDIES[it["name"]](it) for it in entries if it["name"] in STUDIES]


def grouped(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(group_of(entry["name"]), []).append(entry)
    return groups


def means(entries: Iterable[Entry]) -> dict[str, dict[str, float]]:
    """The geometric means that the tables show, for the JSON."""
    sets: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.get("in_mean") and group_of(entry["name"]) not in UNAVERAGED_GROUPS:
            sets.setdefault(entry["name"].rpartition("/")[0], []).append(entry)
    return {
        name: {key: mean for key in QUANTITIES if (mean := geometric_mean(members, key))}
        | {"total_seconds": mean_of_totals(members)}
        for name, members in sets.items()
    }

"""The papers' figures, drawn again from the report. Whiskers reach the lowest and highest run."""

from collections.abc import Iterator, Sequence

from riffle.bench import tables
from riffle.bench.charts import Chart, Value
from riffle.bench.tables import Entry

US_PER_MS = 1000
NS_PER_MS = 1e6
PERCENT = 100
MEAN = "geometric mean"
PAUSE_SERIES = {"median pause": "median_pause_us", "worst pause": "worst_pause_us"}


def _ratio(measure: Entry) -> Value:
    return Value(measure["ratio"], (measure["lowest"], measure["highest"]))


def _percent(ratio: float) -> float:
    return (ratio - 1) * PERCENT


def _overhead(measure: Entry) -> Value:
    extremes = (_percent(measure["lowest"]), _percent(measure["highest"]))
    return Value(_percent(measure["ratio"]), extremes)


def _ratios_and_mean(entries: Sequence[Entry]) -> dict[str, Value]:
    compared = [entry for entry in entries if "ratio" in entry["seconds"]]
    values = {entry["name"].rpartition("/")[2]: _ratio(entry["seconds"]) for entry in compared}
    mean = tables.geometric_mean(compared, "seconds")
    return values | ({MEAN: Value(mean)} if mean and len(values) > 1 else {})


def _per_defence(entries: Sequence[Entry]) -> str:
    columns = tables.by_configuration(entries)
    series = {name: _ratios_and_mean(list(it.values())) for name, it in columns.items()}
    return Chart(
        "The cost of each defence", series, "time against no defence", of_ratios=True
    ).bars()


def _against_period(entries: Sequence[Entry]) -> str:
    series: dict[str, dict[str, Value]] = {}
    for entry in entries:
        workload, _, period = entry["name"].partition("/")[2].rpartition("-")
        for key in ("seconds", "instructions"):
            if key in entry:
                name = f"{workload}, {tables.QUANTITIES[key]}"
                series.setdefault(name, {})[period] = _overhead(entry[key])
    title = "Overhead against the period of rerandomization"
    return Chart(title, series, "overhead (%)", "time between moves").lines()


def _pause_per_component(entry: Entry) -> str:
    series = {
        f"{label}, {case}": {
            name: Value(times[key] / US_PER_MS) for name, times in rows.items() if name != case
        }
        for label, key in PAUSE_SERIES.items()
        for case, rows in entry.items()
        if isinstance(rows, dict)
    }
    return Chart("The pause of a move, for each component", series, "milliseconds").bars()


def _pause_against_structs(entry: Entry) -> str:
    series = {
        label: {
            f"{point['randomized'] / entry['structs']:.0%}": Value(point[key] / US_PER_MS)
            for point in entry["points"]
        }
        for label, key in (PAUSE_SERIES | {"median of the whole move": "median_total_us"}).items()
    }
    title = f"Moving {entry['component']}, against the share of its structs randomized"
    return Chart(title, series, "milliseconds", "structs randomized, of those that can be").lines()


def _memory_against_padding(entry: Entry) -> str:
    first = entry["points"][0]
    series = {
        label: {it["policy"]: Value(_percent(it[key] / first[key])) for it in entry["points"]}
        for label, key in (("code and static data", "image_bytes"), ("state", "state_bytes"))
    }
    title = f"The memory of {entry['component']}, against padding"
    return Chart(title, series, "growth (%)", "padding policy").lines()


def _lock_modes(entry: Entry) -> Iterator[tuple[str, str]]:
    costs: dict[str, dict[str, Value]] = {}
    downtimes: dict[str, dict[str, Value]] = {}
    for point in entry["points"]:
        size, mode = f"{point['mebibytes']} MiB", point["mode"]
        costs.setdefault(size, {})[mode] = _overhead(point)
        downtimes.setdefault(size, {})[mode] = Value(point["downtime_ns"] / NS_PER_MS)
    yield "lock-cost", Chart("The cost of each lock mode", costs, "over no-lock (%)").bars()
    yield "lock-downtime", Chart("A writer's downtime", downtimes, "milliseconds").bars()


STUDIES = {
    "rerand/pause": ("pause", _pause_per_component),
    "rerand/structs": ("structs", _pause_against_structs),
    "padding/memory": ("padding", _memory_against_padding),
}


def _drawings(entries: Sequence[Entry]) -> Iterator[tuple[str, str]]:
    for group, members in tables.grouped(it for it in entries if "seconds" in it).items():
        if group in tables.MATRIX_GROUPS:
            yield group, _per_defence(members)
        elif group == "rerand":
            yield "period", _against_period(members)
        elif group in ("micro", "programs") and (values := _ratios_and_mean(members)):
            series = {"Riffle; below 1x it is the faster": values}
            chart = Chart("Riffle against Linux", series, "time against Linux", of_ratios=True)
            yield group, chart.bars()
    for entry in entries:
        if entry["name"] in STUDIES:
            name, draw = STUDIES[entry["name"]]
            yield name, draw(entry)
        elif entry["name"] == "attest/locks":
            yield from _lock_modes(entry)


def draw_all(entries: Sequence[Entry]) -> dict[str, str]:
    """Return an SVG for each figure that the entries are enough for, by its name."""
    return dict(_drawings(entries))

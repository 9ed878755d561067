"""Makes docs/figures.md from a report. Its prose is in figures_template.md."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from string import Template

from riffle.bench import aims, study_tables, tables
from riffle.bench.layout import Entry, Table, escaped
from riffle.bench.model import DEFENCE_GROUPS
from riffle.bench.report import Report

TEMPLATE = Path(__file__).with_name("figures_template.md")
ABSENT = "The report has none of this."
COMMIT_DIGITS = 7
PLACED_PLOTS = {
    "linux_plots": ("micro", "programs"),
    "defence_plots": ("defences",),
    "attestation_plots": ("lock-cost", "lock-downtime"),
}
TABLED_GROUPS = ("micro", "programs", "defences", "scaling")
PAPER_GROUPS = ("heap", "asr", "isolation", "ptrand", "xom", "btbflush", "iommu", "linux")
PAUSE_STUDIES = ("rerand/pause", "rerand/state")
UNSHOWN_COLUMNS = ("moves", "range")


def _commit(origin: Entry) -> str:
    commit = origin["commit"][:COMMIT_DIGITS] if origin["commit"] else "unknown"
    return commit + (" with uncommitted changes" if origin["dirty"] else "")


def _host(origin: Entry) -> str:
    if not (host := origin["host"]):
        return "unknown"
    return f"{host['cores']} cores of {host['cpu']} under {host['system']}"


def _origin(report: Report) -> str:
    commits, hosts = (", ".join(dict.fromkeys(map(it, report.origins))) for it in (_commit, _host))
    text = f"Measured at commit {commits}. The host: {hosts}."
    failed = f" These failed: {', '.join(report.failures)}." if report.failures else ""
    return escaped(text + failed)


def _markdown(table: Table) -> str:
    """The page explains its marks once, and puts a table's other notes in one paragraph."""
    columns = [it for it in zip(*table.rows, strict=True) if it[0] not in UNSHOWN_COLUMNS]
    notes = " ".join(note for note in table.notes if note != tables.LEGEND)
    return Table([list(row) for row in zip(*columns, strict=True)], [notes]).markdown().strip()


def _comparisons(group: str, entries: Sequence[Entry]) -> str:
    compared = list(filter(tables.is_comparison, entries))
    if not compared:
        return ABSENT
    if group not in DEFENCE_GROUPS:
        return _markdown(tables.comparisons(group, compared))
    table = tables.defences(group, compared)
    workloads = ", ".join(dict.fromkeys(map(tables.workload_of, compared)))
    return _markdown(Table(table.rows, [f"The workloads: {workloads}.", *table.notes]))


def _papers(groups: Mapping[str, Sequence[Entry]]) -> str:
    """Unlike workloads have no mean, and one control stands for all."""
    entries = [entry for name in PAPER_GROUPS for entry in groups.get(name, ())]
    real = [entry for entry in entries if not tables.is_control(entry)]
    shown = [*real, *[*filter(tables.is_control, entries)][:1]]
    return _comparisons("papers", [entry | {"in_mean": False} for entry in shown])


def _pauses(entries: Sequence[Entry]) -> str:
    """Without each component's own row, which is indented."""
    found = [study_tables.STUDIES[it["name"]](it) for it in entries if it["name"] in PAUSE_STUDIES]
    if not found:
        return ABSENT
    rows = (row for table in found for row in table.rows[1:] if not row[0].startswith(" "))
    return Table([["state", *found[0].rows[0][1:]], *rows]).markdown().strip()


def _file_of(plot: str) -> str:
    return f"figure-{plot}.svg"


def _images(plots: Iterable[str]) -> str:
    return " ".join(f"![Plot: {escaped(it)}]({_file_of(it)})" for it in plots) or ABSENT


def files(report: Report, drawings: Mapping[str, str]) -> dict[str, str]:
    """Return the page and its plots, by their files' names."""
    groups = tables.grouped(report.entries)
    placed = {plot for plots in PLACED_PLOTS.values() for plot in plots}
    page = Template(TEMPLATE.read_text(encoding="utf-8")).substitute(
        {key: _images(filter(drawings.__contains__, it)) for key, it in PLACED_PLOTS.items()},
        **{it: _comparisons(it, groups.get(it, ())) for it in TABLED_GROUPS},
        origin=_origin(report),
        aims=aims.table(report.entries).markdown().strip(),
        papers=_papers(groups),
        pauses=_pauses(report.entries),
        other_plots=_images(plot for plot in drawings if plot not in placed),
    )
    return {"figures.md": page} | {_file_of(name): svg for name, svg in drawings.items()}

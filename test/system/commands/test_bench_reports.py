"""`riffle bench --from`: old reports, joined reports, and a page of figures."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

from riffle.bench import estimates
from riffle.paths import ROOT

VERSION_1 = Path(__file__).with_name("bench_version_1.json")
DOCS = ROOT / "docs"
MOST_LINES = 205


def comparison(name, ratio, **more):
    measure = estimates.paired([ratio * 0.999, ratio, ratio / 0.999], [1, 1, 1])
    return {"name": name, "in_mean": True, "seconds": measure, "cycles": measure, **more}


def write_report(path, *entries, **more):
    path.write_text(json.dumps({"version": 2, "seed": 1, "benchmarks": entries, **more}))


def test_a_report_of_version_1_opens_whole(riffle, tmp_path):
    result = riffle(
        "bench", "--from", VERSION_1, "--markdown", "--plots", "p", "--json", "new.json"
    )
    assert result.status == 0, result
    for shown in (
        "| micro/null | 976 ns | 2.55 us | 2.596x | 2.58 to 2.61 | 2.878x |",
        "| micro/ipc | - | 5.44 us |",
        "| awk | 1.100x (0.83 to 1.17) |",
        "| awk | 1.002x (1 moves) |",
        "| 34 of vfs's 34 structs | 2 | 10.10 ms |",
        *("rerand/compute-1s", "heap/tar", "full cache", "relative:0:30", "cpy-lock", "| sort |"),
    ):
        assert shown in result.output
    assert "heap/sed" in result.errors
    plots = {path.stem: ElementTree.parse(path) for path in (tmp_path / "p").iterdir()}
    assert {"micro", "defences", "period", "pause", "structs", "padding", "lock-cost"} <= set(plots)
    assert {"null", "fork"} <= set(plots["micro"].getroot().itertext())
    old, new = (json.loads(path.read_text()) for path in (VERSION_1, tmp_path / "new.json"))
    for key in ("seed", "benchmarks", "failures"):
        assert new[key] == old[key]


def test_reports_are_joined_and_the_later_counts(riffle, tmp_path):
    write_report(
        tmp_path / "first.json",
        comparison("heap/sort", 9),
        comparison("heap/sed", 8),
        comparison("own/asr/a|<b>", 1.1, rebuilt=False),
        controls=[comparison("heap/control/sort", 1, is_control=True)],
        failures={"heap/tar": "it hung"},
        commit="a" * 40,
    )
    later = comparison("heap/sort", 2), comparison("heap/tar", 4)
    write_report(tmp_path / "later.json", *later, commit="b" * 40)
    words = ("--from", "first.json", "--from", "later.json", "--json", "all.json", "--plots", "p")
    result = riffle("bench", *words, "--markdown")
    for shown in (
        "| heap/sort | 1.00 s | 2.00 s | 2.000x ±0.005 | 2.000x ±0.005 |",
        "| geometric mean |  |  | 4.000x ±0.004 |",
        "| control (sort) | 1.00 s | 1.00 s | ~1.000x ±0.003 |",
        r"| own: a\|\<b\> |",
        "not rebuilt for asr",
    ):
        assert shown in result.output
    assert "2 different commits" in result.errors
    joined = json.loads((tmp_path / "all.json").read_text())
    assert [it["commit"][0] for it in (*joined["earlier"], joined)] == ["a", "b"]
    assert (joined["failures"], joined["means"]["heap"]["cycles"]) == ({}, 4)


def test_a_later_version_is_refused(riffle, tmp_path):
    write_report(tmp_path / "future.json", version=3)
    result = riffle("bench", "--from", "future.json")
    assert result.status == 2
    assert "its version is 3" in result.errors


def test_a_page_of_figures_has_its_reports_aims_and_plots(riffle, tmp_path):
    rows = comparison("micro/null", 2), comparison("micro/fork", 0.08)
    write_report(tmp_path / "report.json", *rows)
    result = riffle("bench", "--from", "report.json", "--figures", "made", "--plots", "p")
    assert result.status == 0, result
    page = (tmp_path / "made" / "figures.md").read_text()
    for row in (
        r"Microbenchmarks against Linux: time \| 0.5x \| 0.400\d*x .* \| met",
        r"The worst of them: time \| 1.5x \| 2.000x .*, null \| missed",
        r"Whole programs against Linux: time \| 1x \| - \| not measured",
    ):
        assert re.search(row, page), page
    assert [it.name for it in (tmp_path / "made").glob("*.svg")] == ["figure-micro.svg"]
    assert "](figure-micro.svg)" in page


def test_the_manuals_figures_are_what_its_report_gives(riffle, tmp_path):
    result = riffle("bench", "--from", DOCS / "figures.json", "--figures", "made", "--plots", "p")
    assert result.status == 0, result
    made = {it.name: it.read_text() for it in (tmp_path / "made").iterdir()}
    assert made["figures.md"] == (DOCS / "figures.md").read_text()
    assert len(made["figures.md"].splitlines()) <= MOST_LINES
    assert set(made) == {"figures.md", *(it.name for it in DOCS.glob("figure-*.svg"))}

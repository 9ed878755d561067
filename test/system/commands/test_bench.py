"""`riffle bench` and `riffle profile` measure, check and report. No figure is judged here."""

import json
import re
from xml.etree import ElementTree

import pytest

from riffle.bench.workloads import MICROBENCHMARKS
from riffle.building.build import build
from riffle.paths import BUILD

SPINNER = """
__attribute__((noinline)) static void spin_here(void)
{
    for (volatile long turn = 0; turn < 100000000; turn++) {
    }
}

int main(void)
{
    spin_here();
}
"""


def put_program(guest, name):
    build("bench_programs")
    guest.put(BUILD / "programs" / name, name)


def comparison(name, baseline, subject, *, in_mean=True):
    ratio = subject / baseline
    seconds = {"baseline": [baseline], "subject": [subject]}
    seconds |= dict.fromkeys(("ratio", "lowest", "highest"), ratio)
    return {"name": name, "in_mean": in_mean, "seconds": seconds}


def write_report(path, *entries):
    path.write_text(json.dumps({"version": 1, "seed": 1, "benchmarks": entries}))


def test_table_and_json_agree(riffle, tmp_path):
    result = riffle("bench", "heap/tar", "--runs", "2", "--json", "out.json", timeout=600)
    assert result.status == 0, result
    [benchmark] = json.loads((tmp_path / "out.json").read_text())["benchmarks"]
    assert "heap=plain" in benchmark["baseline"]
    assert "heap=bounds" in benchmark["subject"]
    seconds, counts = benchmark["seconds"], benchmark["instructions"]
    ratios = [
        ours / theirs for ours, theirs in zip(seconds["subject"], seconds["baseline"], strict=True)
    ]
    assert sorted(ratios) == [seconds["lowest"], seconds["highest"]]
    assert seconds["ratio"] == pytest.approx(sum(ratios) / 2)
    assert min(*counts["baseline"], *counts["subject"]) > 1_000_000
    row = result.output.splitlines()[1].split()
    assert {"heap/tar", f"{seconds['ratio']:.3f}x", f"{counts['ratio']:.3f}x"} <= set(row)
    assert riffle("bench", "--from", "out.json").output == result.output


def test_each_microbenchmark_passes_its_own_check(guest):
    put_program(guest, "micro")
    listed = guest.check("./micro 2>&1 | tail -n +2").split()
    assert sorted(listed) == sorted(MICROBENCHMARKS)
    for name in sorted(set(listed) - {"uncached-read"}):  # whose file is large
        assert guest.check(f"./micro {name} --count 300").split()[0] == "300"


def test_a_wrong_result_gives_no_figure(guest):
    put_program(guest, "micro")
    guest.check("./micro cached-read --count 1")
    guest.check("echo damage | dd of=micro.cached bs=4096 seek=9 conv=notrunc 2>/dev/null")
    result = guest.run("./micro cached-read --count 1")
    assert (result.status, result.output) == (1, "")


def test_scaling_holds_each_kind_of_thing(guest):
    put_program(guest, "scaling")
    for kind in ("processes", "files", "names", "file-size", "objects"):
        assert guest.check(f"./scaling {kind} 50").split()[0] == "50"


def test_reports_merge_into_markdown_and_plots(riffle, tmp_path):
    write_report(
        tmp_path / "old.json",
        comparison("micro/null", 1e-6, 9e-6),
        comparison("micro/fork", 1e-3, 8e-3),
        comparison("micro/malloc", 1e-7, 1e-5, in_mean=False),
        comparison("defences/heap/awk", 1, 1.5),
        comparison("rerand/compute-1s", 1, 1),
    )
    write_report(tmp_path / "new.json", comparison("micro/null", 1e-6, 2e-6))
    result = riffle(
        "bench", "--from", "old.json", "--from", "new.json", "--markdown", "--plots", "p"
    )
    assert "| micro/null | 1.00 us | 2.00 us | 2.000x |" in result.output
    assert "| geometric mean |  |  | 4.000x |" in result.output
    assert "| awk | 1.500x |" in result.output
    plots = {path.stem: ElementTree.parse(path) for path in (tmp_path / "p").iterdir()}
    assert set(plots) == {"micro", "defences", "period"}
    assert {"null", "fork", "malloc"} <= set(plots["micro"].getroot().itertext())


def test_names_select_groups_and_workloads(riffle):
    assert riffle("bench", "--list", "heap").output.split() == [
        f"heap/{name}" for name in ("sort", "sed", "awk", "tar", "trees")
    ]
    assert {"programs/awk", "defences/ptrand/awk"} <= set(
        riffle("bench", "--list", "awk").output.split()
    )


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (("bench", "nothing"), "nothing"),
        (("bench", "--input", "junk"), "--exec"),
        (("bench", "--from", "junk"), "junk"),
        (("bench", "--plots", "junk/plots"), "junk/plots"),
        (("profile",), "--exec"),
        (("profile", "micro"), "micro"),
    ],
)
def test_bad_arguments_are_named(riffle, tmp_path, words, named):
    (tmp_path / "junk").write_text('{"version": 1, "benchmarks": [{"name": "a", "seconds": 1}]}')
    result = riffle(*words)
    assert result.status == 2
    [line] = result.errors.splitlines()
    assert named in line


def test_profile_finds_programs_the_kernel_and_moving_components(riffle, tmp_path):
    (tmp_path / "spinner.c").write_text(SPINNER)
    command = "./spinner; dd if=/dev/zero of=/dev/null bs=1 count=30000 2>/dev/null"
    options = (
        "--boot",
        "kernel_lifetime=100ms",
        "--boot",
        "rerand=100ms",
        "--seconds",
        "1",
        "--top",
        "1000",
    )
    result = riffle("profile", "--source", "spinner.c", "--exec", command, *options, timeout=600)
    assert result.status == 0, result
    for row in ("spinner +spin_here", r"kernel +entry_\w+", r"vfs +\w+"):
        assert re.search(f"^{row} .*%", result.output, re.MULTILINE), result.output

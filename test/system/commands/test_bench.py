"""`riffle bench` measures both sides and reports their ratio. No figure is judged here."""

import json

import pytest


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

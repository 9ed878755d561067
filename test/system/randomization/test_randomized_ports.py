"""Lua, bzip2 and SQLite, with every transformation, do what their ordinary builds do,
also while their code moves.

RIFFLE_ASR_PLACEMENTS=100 runs each so often, and optimizes SQLite too, which takes minutes.
"""

import json
import os

import pytest

from riffle.building.build import cached_settings
from riffle.building.port_builds import build_port, randomizing_options
from riffle.paths import BUILD, ROOT

SCRIPTS = ROOT / "bench"
IS_LONG = "RIFFLE_ASR_PLACEMENTS" in os.environ
PLACEMENTS = int(os.environ.get("RIFFLE_ASR_PLACEMENTS", "2"))
# The ordinary program, its input, and a command that uses $program on ./input.
PORTS = {
    "lua": ("lua", SCRIPTS / "objects.lua", "$program input"),
    "bzip2": (
        "bzip2",
        BUILD / "third-party/bzip2/source/sample2.ref",
        "$program < input > packed && cksum packed && $program -d < packed | cksum",
    ),
    "sqlite": (
        "sqlite3",
        SCRIPTS / "queries.sql",
        "rm -f db; $program -bail db < input && cksum db",
    ),
}
# Runs the program, and moves it again and again until it ends. The file `moves` counts them.
MOVING = """moving() {
    exec 9<&0
    ./randomized "$@" <&9 &
    while kill -0 $! 2>/dev/null; do rerand --pid $! 2>/dev/null && echo >>moves; done
    wait $!
}"""


@pytest.mark.parametrize("port", PORTS)
def test_the_results_are_the_same(guest, tmp_path, port):
    ordinary, data, command = PORTS[port]
    seed = int(cached_settings()["RIFFLE_SEED"])
    print(f"--asr={seed}")
    level = "-O0" if port == "sqlite" and not IS_LONG else "-O2"
    report = tmp_path / "report.json"
    options = [level, *randomizing_options(seed), f"--asr-report={report}"]
    guest.put(build_port(port, tmp_path / "randomized", *options), "randomized")
    guest.put(data, "input")

    outcomes = [it["outcome"] for it in json.loads(report.read_text())["structs"].values()]
    # Lua has the fewest, about half: its objects overlap in unions, and its pairs pass as void *.
    randomized, pinned = outcomes.count("randomized"), outcomes.count("pinned")
    assert randomized > 0.45 * (randomized + pinned)
    expected = guest.check(f"program={ordinary}; {command}")
    for _ in range(PLACEMENTS):
        assert guest.check(f"program=./randomized; {command}") == expected
    while guest.run("test -s moves").status != 0:  # a run may be over before its first move
        assert guest.check(f"program=moving; {MOVING}; {command}") == expected

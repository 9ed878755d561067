"""Whatever works for others moves within its lifetime, and nothing else does.

These guests' clocks count instructions, so the host's load changes no age.
"""

import itertools
import json
import re

import pytest

from harness.components import moves, start_cases, status
from riffle.paths import BUILD

COUNT_INSTRUCTIONS = ("-icount", "shift=4")
SKIP_IDLE_TIME = ("-icount", "shift=0,sleep=off")
NO_TURNS = "rerand=1000m"
LOAD = "while [ ! -e stop ]; do cat /etc/passwd | cat >/dev/null; done"
OLDEST_US = 1_500_000


def ages(guest):
    return {row["name"]: row for row in json.loads(guest.check("rerand top --json"))}


def hardening(guest):
    return json.loads(guest.check("hardening --json"))


def log_of(guest, script):
    """The moves that ended while a script ran. Nothing lies between it and the two looks."""
    guest.check(f"rerand log --json >before; {script}; rerand log --json >after")
    before, after = (json.loads(guest.check(f"cat {name}")) for name in ("before", "after"))
    return [move for move in after if move not in before]


def under_load(guest, script):
    return log_of(guest, f"({LOAD}) & {script}; touch stop; wait; rm stop")


def test_under_load_no_busy_layout_grows_old(boot):
    guest = boot("rerand=1s", "lifetime=1s", emulator_options=COUNT_INSTRUCTIONS)
    log = under_load(guest, "sleep 6")
    for name in ("kernel", "vfs", "pm", "vm"):
        _, *later = (move for move in log if move["name"] == name)
        assert len(later) >= 3
        assert max(move["age_us"] for move in later) <= OLDEST_US
    assert hardening(guest)["lifetime_ms"] == 1000

    stopped = under_load(guest, "rerand every off; rerand log --json >before; sleep 2")
    assert stopped == []
    claims = hardening(guest)
    assert (claims["lifetime_ms"], claims["worst_age_ms"]) == (0, None)


def test_moves_are_no_reason_for_more_moves(boot):
    guest = boot(NO_TURNS, "lifetime=1s", network="none", emulator_options=SKIP_IDLE_TIME)
    guest.check("rerand every 2s vm pci; sync")
    log = log_of(guest, "sleep 20")
    start_us = min(move["time_us"] for move in log)
    quiet = [move for move in log if 8e6 < move["time_us"] - start_us < 16e6]
    # The entropy driver feeds the kernel once a minute, which the drivers on its line hear too.
    if any(move["name"] == "virtio-rng" for move in quiet):
        log = log_of(guest, "sleep 20")
        start_us = min(move["time_us"] for move in log)
        quiet = [move for move in log if 8e6 < move["time_us"] - start_us < 16e6]
    assert {(move["name"], move["cause"]) for move in quiet} == {
        ("vm", "period"),
        ("pci", "period"),
    }


def test_one_call_is_work_and_lifetime_off_ignores_it(boot):
    for lifetime, expected in (("1s", 1), ("off", 0)):
        guest = boot(NO_TURNS, f"lifetime={lifetime}", emulator_options=SKIP_IDLE_TIME)
        start_cases(guest)
        ask = guest.program("ask_cases")
        guest.check("sleep 3")
        assert (ages(guest)["cases"]["state"], status(guest)["cases"]["generation"]) == ("idle", 0)
        log = log_of(guest, f"{ask} moves; sleep 1")
        assert [it["cause"] for it in log if it["name"] == "cases"] == ["lifetime"] * expected
        assert (hardening(guest)["worst_age_ms"] > 1000 * 60_000) == (lifetime == "off")


def test_a_stuck_move_delays_no_other_and_shows_in_the_worst_age(boot):
    guest = boot(NO_TURNS, "lifetime=1s", emulator_options=SKIP_IDLE_TIME)
    start_cases(guest)
    guest.put(BUILD / "test/migrate/waiter.component", "waiter.component")
    guest.check("service start ./waiter.component")
    guest.check("until dmesg | grep -q 'waiter.*about to wait'; do sleep 0.1; done")
    work = "for i in $(seq 80); do sleep 0.1; done"
    log = log_of(guest, f"rerand waiter 2>/dev/null & {work}; rerand top --json >top")
    rows = {row["name"]: row for row in json.loads(guest.check("cat top"))}
    assert rows["waiter"]["state"] == "moving"
    _, *later = (move for move in log if move["name"] == "pm")
    assert len(later) >= 6
    assert max(move["age_us"] for move in later) <= OLDEST_US


def test_a_move_that_spins_delays_no_other(boot):
    guest = boot("inspect=on", "rerand=off", emulator_options=COUNT_INSTRUCTIONS)
    guest.run("rerand --inject hang uart & sleep 0.2; rerand pci; wait")
    assert [(move["name"], move["outcome"]) for move in moves(guest)] == [
        ("pci", "committed"),
        ("uart", "rolled back"),
    ]


def test_moves_that_overlap_all_commit(boot):
    """On so slow a clock, each move outlasts rm's patience."""
    guest = boot("rerand=off", emulator_options=("-icount", "shift=7"))
    names = " ".join(status(guest))
    wait = "while rerand status --json | grep -q 'generation\": 0,'; do sleep 1; done"
    guest.check(f"rerand every 5s {names}; {wait}; rerand every system {names}; rerand every off")
    log = moves(guest)
    assert {(it["name"], it["outcome"]) for it in log} == {
        (name, "committed") for name in names.split()
    }
    spans = sorted((it["time_us"] - it["total_us"], it["time_us"]) for it in log)
    assert any(later[0] < earlier[1] for earlier, later in itertools.pairwise(spans))


def test_top_shows_every_layout_to_anybody(guest_with):
    guest = guest_with("inspect=on", "rerand=off")
    guest.check("rerand tty")
    tables = guest.check("su user -c 'rerand top -n 2 -d 0.01'").split("up ")[1:]
    assert len(tables) == 2
    _, heading, *rows = tables[0].splitlines()
    assert heading.split() == ["NAME", "PID", "STATE", "MOVES", "AGE", "WORST", "AGE", "PAUSE"]
    assert {row.split()[0] for row in rows} >= status(guest).keys()
    pause = status(guest)["tty"]["last_pause_us"]
    assert any(re.fullmatch(rf"tty +- \w+ +1 +\d+ ms +no limit +{pause} us", row) for row in rows)
    assert ages(guest)["tty"]["age_us"] < ages(guest)["vfs"]["age_us"]


def test_top_includes_programs(boot):
    guest = boot("rerand=1s", "lifetime=1s", emulator_options=SKIP_IDLE_TIME)
    guest.check("httpd -f -p 127.0.0.1:8080 & sleep 3; rerand top --json >top; echo $! >pid")
    (row,) = (it for it in json.loads(guest.check("cat top")) if it["name"] == "httpd")
    assert row["pid"] == int(guest.check("cat pid"))
    assert row["generation"] >= 1
    assert row["age_us"] < 3_000_000
    assert row["worst_age_us"] >= 1_000_000


@pytest.mark.parametrize("words", ["-n 0", "-d x", "--jsno", "extra", "--json -b"])
def test_top_refuses_a_bad_argument(guest_with, words):
    result = guest_with("inspect=on", "rerand=off").run(f"rerand top {words}")
    assert (result.status, result.output) == (2, "")
    assert words.split()[-1] in result.errors

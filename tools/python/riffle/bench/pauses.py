"""`riffle bench rerand/pause rerand/state`: how long each move stops what moves, and takes in all.

The times are the guest's own, which follow the host's clock.
"""

import json
import shlex
import statistics
from collections.abc import Sequence

from riffle.bench.runner import booted
from riffle.bench.systems import still
from riffle.bench.workloads import program

NAME = "rerand/pause"
STATE_NAME = "rerand/state"
ROUNDS = 15  # so that the guest's log holds every move

MOVES_UNDER_LOAD = (
    "yes | cat >/dev/null & "
    f"for round in $(seq {ROUNDS}); do rerand --all >/dev/null || exit; done; rerand log --json"
)
# 256 MiB in all. The disk's cache stops at 64 MiB, which its file overflows; /tmp holds the rest.
FILL = "dd if=/dev/zero of={} bs=1M count={} 2>/dev/null"
SETUPS = {
    "empty cache": "true",
    "full cache": f"{FILL.format('big', 96)} && {FILL.format('/tmp/big', 192)} && sync",
}
# What moves, and what is held meanwhile.
STATES = {
    "vfs, idle": ("vfs", "files 0"),
    "vfs, one file open 10,000 times": ("vfs", "opens 10000"),
    "vfs, 10,000 files open": ("vfs", "files 10000"),
    "kernel, idle": ("kernel", "processes 0"),
    "kernel, 4,000 processes": ("kernel", "processes 4000"),
}
STATE_MOVES = 21


def summary(moves: Sequence[dict[str, int]]) -> dict[str, object]:
    pauses, totals = ([move[key] for move in moves] for key in ("pause_us", "total_us"))
    return {
        "moves": len(moves),
        "median_pause_us": statistics.median(pauses),
        "worst_pause_us": max(pauses),
        "median_total_us": statistics.median(totals),
        "worst_total_us": max(totals),
        "pauses_us": pauses,
        "totals_us": totals,
    }


def measure() -> dict[str, object]:
    results: dict[str, object] = {"name": NAME}
    for label, setup in SETUPS.items():
        with booted(still()) as guest:
            guest.ask(setup)
            moves = json.loads(guest.ask(MOVES_UNDER_LOAD))
        rows = {label: summary(moves)}
        for name in dict.fromkeys(move["name"] for move in moves):
            rows[name] = summary([move for move in moves if move["name"] == name])
        results[label] = rows
    return results


def measure_state() -> dict[str, object]:
    results: dict[str, object] = {"name": STATE_NAME}
    with booted(still()) as guest:
        guest.copy_in([program("holding", for_linux=False)])
        for label, (name, held) in STATES.items():
            script = f"rerand {f'{name} ' * STATE_MOVES}&& rerand log --json"
            moves = json.loads(guest.ask(f"./holding {held} {shlex.quote(script)}"))
            results[label] = {label: summary(moves[-STATE_MOVES:])}
    return results

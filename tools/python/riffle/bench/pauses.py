"""`riffle bench rerand/pause`: how long each move stops its component, and takes in all.

The times are the guest's own, which follow the host's clock.
"""

import json
import statistics
from dataclasses import asdict, dataclass

from riffle.bench.runner import booted
from riffle.bench.suite import Workload, booted_with

NAME = "rerand/pause"
ROUNDS = 16  # so that the guest's log holds every move
ROW = "{:<22}{:>7}{:>14}{:>13}{:>14}{:>13}"
HEADINGS = (NAME, "moves", "median pause", "worst pause", "median total", "worst total")
US_PER_MS = 1000

MOVES_UNDER_LOAD = (
    "yes | cat >/dev/null & "
    f"for round in $(seq {ROUNDS}); do rerand --all >/dev/null || exit; done; rerand log --json"
)
# The file is larger than the disk cache can grow.
SETUPS = {"empty cache": "true", "full cache": "dd if=/dev/zero of=big bs=1M count=96 2>/dev/null"}


@dataclass(frozen=True)
class Times:
    moves: int
    median_pause_us: float
    worst_pause_us: float
    median_total_us: float
    worst_total_us: float

    @classmethod
    def of(cls, moves: list[dict[str, int]]) -> "Times":
        pauses, totals = ([move[key] for move in moves] for key in ("pause_us", "total_us"))
        return cls(
            len(moves),
            statistics.median(pauses),
            max(pauses),
            statistics.median(totals),
            max(totals),
        )

    def row(self, label: str) -> str:
        moves, *times = asdict(self).values()
        return ROW.format(label, moves, *(f"{time / US_PER_MS:.2f} ms" for time in times))


def measure() -> dict[str, object]:
    """Print a table, and return the same for the JSON report."""
    print(ROW.format(*HEADINGS), flush=True)
    results: dict[str, object] = {"name": NAME}
    for label, setup in SETUPS.items():
        with booted(booted_with(), Workload(MOVES_UNDER_LOAD, setup=setup), []) as runner:
            moves = json.loads(runner.output)
        rows = {label: Times.of(moves)}
        for name in dict.fromkeys(move["name"] for move in moves):
            rows[f"  {name}"] = Times.of([move for move in moves if move["name"] == name])
        print("\n".join(times.row(name) for name, times in rows.items()), flush=True)
        results[label] = {name.strip(): asdict(times) for name, times in rows.items()}
    return results

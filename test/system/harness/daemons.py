"""What the tests of the ports that are servers all check."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from harness.components import status
from harness.programs import programs
from harness.shell import Shell

LOAD_SECONDS = 60
LEAST_MOVES = 10  # in that time. A busy host makes each look costly, and so rarer


def used_kibibytes(shell: Shell) -> int:
    """The least of some readings, since a component that is moving has two instances."""
    lines = shell.check("for i in 1 2 3 4 5 6 7 8; do free; sleep 0.13; done").splitlines()
    return min(int(line.split()[2]) for line in lines if line.startswith("Mem:"))


@contextmanager
def program_moving(shell: Shell, pid: int) -> Iterator[None]:
    """The program must move again and again in the block, by itself, and never fail to."""
    before = programs(shell)[pid]
    start = time.monotonic()
    yield
    after = programs(shell)[pid]
    moves = after["generation"] - before["generation"]
    print(f"it moved {moves} times in {time.monotonic() - start:.0f} s: {after}")
    assert moves >= LEAST_MOVES
    assert after["failures"] == before["failures"], after


@contextmanager
def all_moving(shell: Shell) -> Iterator[None]:
    """The block ends once every component has moved in it. None may roll back or restart."""
    before = status(shell)
    yield
    while True:
        rows = status(shell)
        assert not any(row["rollbacks"] or row["restarts"] for row in rows.values()), rows
        moves = {name: row["generation"] - before[name]["generation"] for name, row in rows.items()}
        if all(moves.values()):
            print(f"moves: {moves}")
            return
        time.sleep(0.5)

"""What the tests of the ports that are servers all check."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from harness.components import status
from harness.shell import Shell

LOAD_SECONDS = 60


def used_kibibytes(shell: Shell) -> int:
    """The least of some readings, since a component that is moving has two instances."""
    lines = shell.check("for i in 1 2 3 4 5 6 7 8; do free; sleep 0.13; done").splitlines()
    return min(int(line.split()[2]) for line in lines if line.startswith("Mem:"))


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

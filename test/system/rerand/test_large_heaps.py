"""A large heap gets its twins before the pause, and may change until then."""

import pytest

from harness.components import moves
from riffle.building.build import build
from riffle.paths import BUILD

CHURNED_OBJECTS = 3000
MOVES = 6


# On the slow clock so much changes that the reservation runs out, and the move starts again.
@pytest.mark.parametrize(("heap", "shift"), [("pages", 0), ("plain", 0), ("pages", 6)])
def test_a_heap_that_changes_during_its_move_arrives_whole(boot, heap, shift):
    guest = boot("rerand=off", f"heap={heap}", emulator_options=("-icount", f"shift={shift}"))
    guest.put(BUILD / "test/migrate/toiler.component", "toiler.component")
    ask = guest.program("ask_toiler")
    guest.check(f"service start ./toiler.component && {ask} churn")
    guest.check(f"rerand --verify {'toiler ' * MOVES}")
    assert guest.check(f"{ask} audit") == "done\n"
    ((objects, dangling),) = {(it["objects"], it["dangling_pointers"]) for it in moves(guest)}
    assert objects >= CHURNED_OBJECTS
    assert dangling == 0


def test_thousands_of_open_files_move_and_verify(boot):
    build("bench_programs")
    guest = boot("rerand=off")
    guest.put(BUILD / "programs/holding", "holding")
    guest.check("./holding files 1500 'rerand --verify vfs vfs'")
    assert min(move["objects"] for move in moves(guest)) > 2 * 1500

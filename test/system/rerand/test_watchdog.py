"""Work that gets on is never taken for a hang, however long it takes. An endless loop still is."""

import pytest

from harness.components import status
from riffle.paths import BUILD


@pytest.fixture
def toiling(boot):
    guest = boot("inspect=on", "rerand=off")
    guest.put(BUILD / "test/migrate/toiler.component", "toiler.component")
    guest.check("service start ./toiler.component")
    guest.program("ask_toiler")
    return guest


def test_a_long_handler_that_reports_progress_is_left_alone(toiling):
    assert toiling.check("ask_toiler work") == "done\n"
    assert status(toiling)["toiler"]["restarts"] == 0


def test_making_calls_is_no_progress(toiling):
    assert toiling.check("ask_toiler call-for-ever") == "died\n"
    assert "toiler crashed: it hung" in toiling.log


def test_a_move_of_much_state_times_out_only_once_it_spins(toiling):
    """The injected hang comes after the conversion, and is allowed only a second."""
    assert toiling.check("ask_toiler hoard") == "done\n"
    hung = toiling.run("rerand --inject hang toiler")
    assert "timed out in migrate_and_commit" in hung.output + hung.errors

"""`riffle faults` tries each fault before and after a move, and without whatever stops it."""

import pytest

from harness.guest import MODEL, TIMEOUT_SECONDS
from riffle.building.build import cached_settings
from riffle.paths import ROOT

EVERYWHERE = "kernel, component, program"


@pytest.mark.skipif(
    MODEL != "riffle" or bool(cached_settings()["RIFFLE_WITHOUT"]), reason="it needs every defence"
)
def test_the_manuals_table_is_the_commands(riffle):
    result = riffle("faults", timeout=10 * TIMEOUT_SECONDS)
    assert result.status == 0, result
    for row in (
        f"replaced by one of another type | {EVERYWHERE} | Call targets | nothing |",
        f"aimed at the middle of a function | {EVERYWHERE} | Call targets | nothing |",
        f"the return address alone | {EVERYWHERE} | Shadow stack | nothing |",
    ):
        assert row in result.output
    assert f"\n\n{result.output}\n" in (ROOT / "docs" / "control-flow.md").read_text()


def test_an_unknown_fault_is_refused(riffle):
    result = riffle("faults", "typo")
    assert (result.status, "choose from heap_overflow, " in result.errors) == (2, True)

"""What a component holds for users never keeps it from moving."""

import pytest

from harness.components import status


@pytest.mark.parametrize("heap", [[], ["heap=plain"]], ids=["default", "plain"])
def test_components_move_when_memory_is_full(boot, heap):
    guest = boot("rerand=off", *heap, memory=128 << 20)
    assert "passed: " in guest.check(guest.program("move_when_full"))
    assert not any(row["rollbacks"] or row["restarts"] for row in status(guest).values())

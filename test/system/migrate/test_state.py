"""The hard cases of test/migrate move inside a real component, whose heap keeps changing."""

import pytest

from harness.components import layout, moves, start_cases

MOVES = 8
DANGLING = 2  # the pointers to freed memory that the cases start with


@pytest.mark.parametrize("heap", ["default", "plain"])
def test_hard_cases_survive_moves_and_a_rollback(boot, heap):
    guest = boot("inspect=on", "rerand=off", *([] if heap == "default" else [f"heap={heap}"]))
    start_cases(guest)
    before = layout(guest, "cases")["structs"]
    guest.check("rerand --verify cases")
    assert layout(guest, "cases")["structs"]["record"] != before["record"]

    refused = guest.run("rerand --inject corrupt cases")
    assert refused.status == 1
    assert "verification found that it differs" in refused.output + refused.errors

    guest.check(f"for i in $(seq {MOVES - 1}); do rerand --verify cases || exit; done")
    assert guest.check(f"{guest.program('ask_cases')} moves") == f"{MOVES}\n", guest.log

    committed = [move for move in moves(guest) if move["outcome"] == "committed"]
    assert [move["dangling_pointers"] for move in committed] == [DANGLING] + [0] * (MOVES - 1)

"""The hard cases of test/migrate move inside a real component, whose heap keeps changing."""

import json
import re

import pytest

from riffle.paths import BUILD

MOVES = 8
DANGLING = 2  # the pointers to freed memory that the cases start with


def start_cases(guest):
    guest.put(BUILD / "test/migrate/cases.component", "cases.component")
    guest.check("service start ./cases.component")


def moves_of_cases(guest):
    return [move for move in json.loads(guest.check("rerand log --json")) if move["name"] == "cases"]


def structs(guest):
    return json.loads(guest.check("rerand layout cases --json"))["structs"]


@pytest.mark.parametrize("heap", ["default", "plain"])
def test_hard_cases_survive_moves_and_a_rollback(boot, heap):
    guest = boot("inspect=on", "rerand=off", *([] if heap == "default" else [f"heap={heap}"]))
    start_cases(guest)
    before = structs(guest)
    guest.check("rerand --verify cases")
    assert structs(guest)["record"] != before["record"]

    refused = guest.run("rerand --inject corrupt cases")
    assert refused.status == 1
    assert "verification found that it differs" in refused.output + refused.errors

    guest.check(f"for i in $(seq {MOVES - 1}); do rerand --verify cases || exit; done")
    results = re.findall(r"cases: move (\d+): (.*)", guest.log)
    assert results == [(str(number + 1), "passed") for number in range(MOVES)]

    committed = [move for move in moves_of_cases(guest) if move["outcome"] == "committed"]
    assert [move["dangling_pointers"] for move in committed] == [DANGLING] + [0] * (MOVES - 1)

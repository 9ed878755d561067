"""Moves that commit and moves that fail, while files, pipes, forks and signals are in flight."""

import json
import os
import re
import shlex

from harness.components import layout, moves, status
from harness.guest import TIMEOUT_SECONDS

SOAK_MOVES = int(os.environ.get("RIFFLE_SOAK_MOVES", "300"))
# Each layout has its own padding and page tables, so the total wanders, but it must not drift.
FRAMES_OF_WANDER = 100
# Two looks can happen to find the same build running, but not this many.
GENERATIONS = 25
FAULTS = {"crash": "crashed", "hang": "timed out", "corrupt": "verification found that it differs"}


def under_load(guest, script, timeout=TIMEOUT_SECONDS):
    result = guest.run(f"{guest.program('under_load')} sh -c {shlex.quote(script)}", b"", timeout)
    print(result.errors)
    assert result.status == 0, f"{result}\n{guest.log}"
    steps = re.findall(r"^\w+: ([1-9]\d*) steps$", result.errors, re.MULTILINE)
    assert len(steps) == 4, result


def move_all(rounds):
    return f"for round in $(seq {rounds}); do rerand --all >/dev/null || exit; done"


def test_a_soak_loses_no_message_and_no_memory(boot):
    guest = boot("rerand=off", memory=256 << 20)
    rounds = -(-SOAK_MOVES // len(status(guest)))
    count_free_frames = f"sync && rerand --all >/dev/null && {guest.program('free_memory')}"
    # Caches and tables first grow to what this load needs.
    under_load(guest, move_all(2))
    free_before, before = int(guest.check(count_free_frames)), status(guest)

    under_load(guest, move_all(rounds), timeout=TIMEOUT_SECONDS + SOAK_MOVES)

    for name, row in status(guest).items():
        assert (row["generation"], row["rollbacks"]) == (before[name]["generation"] + rounds, 0)
    free_after = int(guest.check(count_free_frames))
    print(f"{rounds * len(before)} moves; free frames: {free_before}, then {free_after}")
    assert abs(free_after - free_before) < FRAMES_OF_WANDER


def test_each_fault_in_each_component_rolls_back(boot):
    guest = boot("inspect=on", "rerand=off")
    before = status(guest)
    layouts = {name: layout(guest, name) for name in before}
    injections = [(name, fault) for name in before for fault in FAULTS]

    under_load(
        guest,
        "; ".join(f"rerand --inject {f} {name}; [ $? = 1 ] || exit" for name, f in injections),
    )

    for (name, fault), move in zip(injections, moves(guest), strict=True):
        assert (move["name"], move["outcome"]) == (name, "rolled back")
        assert FAULTS[fault] in move["reason"]
    for name, row in status(guest).items():
        assert (row["generation"], row["rollbacks"], row["restarts"]) == (0, len(FAULTS), 0)
        assert layout(guest, name) == layouts[name]
    guest.check("rerand --verify --all")


def test_the_timer_changes_the_struct_offsets_of_every_busy_component(boot):
    guest = boot("inspect=on", "rerand=100ms")
    seen = {name: set() for name in status(guest)}
    script = f"for name in {' '.join(seen)}; do rerand layout $name --json > $name.json; done"

    for generation in range(1, GENERATIONS):
        waiting = f"rerand status | awk 'NR > 1 && $2 < {generation} {{exit 1}}'"
        under_load(guest, f"until {waiting}; do sleep 0.1; done; {script}")
        for name, offsets in seen.items():
            offsets.add(json.dumps(json.loads(guest.check(f"cat {name}.json"))["structs"]))
        if all(len(offsets) > 1 for offsets in seen.values()):
            break
    assert [name for name, offsets in seen.items() if len(offsets) == 1] == []
    assert not any(row["rollbacks"] for row in status(guest).values())

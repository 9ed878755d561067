"""Moves that commit or fail, under a load of files, pipes, sockets, forks, signals and threads."""

import json
import os
import re
import shlex

from harness.components import layout, moves, status
from harness.guest import TIMEOUT_SECONDS

SOAK_MOVES = int(os.environ.get("RIFFLE_SOAK_MOVES", "300"))
SOAK_MEMORY_MIB = 128
WARM_UP_MOVES = 40
KERNEL = "kernel"
COMPONENTS_A_KERNEL = 4
# Each layout has its own padding and page tables, so the total wanders, but it must not drift.
FRAMES_OF_WANDER = 100
# Two looks can happen to find the same instance running, but not this many.
GENERATIONS = 25
FAULTS = {"crash": "crashed", "hang": "timed out", "corrupt": "verification found that it differs"}


def under_load(guest, script, timeout=TIMEOUT_SECONDS):
    result = guest.run(f"{guest.program('under_load')} sh -c {shlex.quote(script)}", b"", timeout)
    print(result.output)
    assert result.status == 0, f"{result}\n{guest.log}"
    steps = re.findall(r"^\w+: ([1-9]\d*) steps$", result.output, re.MULTILINE)
    assert len(steps) == 6, result


def until_generation(generation):
    """A command that waits until every component has moved that often, or one has rolled back."""
    program = f"NR > 1 && $3 > 0 {{failed = 1}} NR > 1 && $2 < {generation} {{behind = 1}}"
    return (
        f"while rerand status | awk '{program} END {{exit failed || !behind}}'; do sleep 0.3; done"
    )


def soak(guest, count):
    """Every fifth move is the kernel's, and the schedule adds its own. Return the free frames."""
    components = [name for name in status(guest) if name != KERNEL]
    names = []
    for index, name in enumerate(components * COMPONENTS_A_KERNEL):
        names += [KERNEL, name] if index % COMPONENTS_A_KERNEL == 0 else [name]
    moving = f"{guest.program('keep_moving')} {count} {' '.join(names)}"
    script = f"rerand every 1s && {moving} && rerand every off"
    under_load(guest, script, timeout=TIMEOUT_SECONDS + count)
    return int(guest.check(f"sync && rerand --all >/dev/null && {guest.program('free_memory')}"))


def total(guest, key):
    return sum(row[key] for row in status(guest).values())


def test_a_soak_loses_no_message_and_no_memory(boot):
    guest = boot("rerand=off", memory=SOAK_MEMORY_MIB << 20)
    # The disk cache first grows to its share of memory, and tables to what this load needs.
    guest.check(f"dd if=/dev/zero of=filler bs=1M count={SOAK_MEMORY_MIB // 6} && rm filler")
    free_before = soak(guest, WARM_UP_MOVES)
    moves_before = total(guest, "generation")
    kernels_before = status(guest)[KERNEL]["generation"]

    free_after = soak(guest, SOAK_MOVES)

    count = total(guest, "generation") - moves_before
    kernels = status(guest)[KERNEL]["generation"] - kernels_before
    print(f"{count} moves, {kernels} the kernel's; free frames: {free_before}, then {free_after}")
    assert total(guest, "rollbacks") == 0, guest.log
    assert count >= SOAK_MOVES
    assert kernels >= SOAK_MOVES // (COMPONENTS_A_KERNEL + 1)
    assert abs(free_after - free_before) < FRAMES_OF_WANDER


def test_each_fault_in_each_component_rolls_back(boot):
    guest = boot("inspect=on", "rerand=off")
    before = status(guest)
    layouts = {name: layout(guest, name) for name in before if name != KERNEL}
    injections = [(name, fault) for name in before for fault in FAULTS]

    under_load(
        guest,
        "; ".join(f"rerand --inject {f} {name}; [ $? = 1 ] || exit" for name, f in injections),
    )

    for (name, fault), move in zip(injections, moves(guest), strict=True):
        assert (move["name"], move["outcome"]) == (name, "rolled back")
        assert FAULTS[fault] in move["reason"]
    for row in status(guest).values():
        assert (row["generation"], row["rollbacks"], row["restarts"]) == (0, len(FAULTS), 0)
    assert {name: layout(guest, name) for name in layouts} == layouts
    guest.check("rerand --verify --all")


def test_the_timer_changes_the_struct_offsets_of_every_busy_component(boot):
    guest = boot("inspect=on", "rerand=100ms")
    seen = {name: set() for name in status(guest) if name != KERNEL}
    script = f"for name in {' '.join(seen)}; do rerand layout $name --json > $name.json; done"

    for generation in range(1, GENERATIONS):
        under_load(guest, f"{until_generation(generation)}; {script}")
        for name, offsets in seen.items():
            offsets.add(json.dumps(json.loads(guest.check(f"cat {name}.json"))["structs"]))
        if all(len(offsets) > 1 for offsets in seen.values()):
            break
    assert [name for name, offsets in seen.items() if len(offsets) == 1] == []
    assert total(guest, "rollbacks") == 0

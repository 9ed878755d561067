"""Components are replaced while programs use them, and nothing notices."""

import hashlib
import itertools
import json
import random
import string
from pathlib import Path

import pytest

from harness.components import layout, status

CORE = {"rm", "vm", "pm", "vfs", "ext2"}
MOVES = 20


@pytest.fixture
def inspected(guest_with):
    return guest_with("inspect=on", "rerand=off")


def test_a_pipeline_prints_what_the_host_prints_while_vfs_and_pm_move(riffle, tmp_path):
    seed = random.SystemRandom().getrandbits(32)
    print("seed", seed)
    generator = random.Random(seed)
    lines = [
        "".join(generator.choices(string.ascii_lowercase + " ", k=generator.randint(1, 160)))
        for _ in range(40_000)
    ]
    (tmp_path / "input").write_text("".join(line + "\n" for line in lines))
    assert (tmp_path / "input").stat().st_size > 3 << 20
    expected = sorted(f"{line[::-1].upper()} {len(line)}" for line in lines)
    digest = hashlib.sha256("".join(line + "\n" for line in expected).encode()).hexdigest()

    result = riffle(
        *("run", "--boot", "rerand=off", "--put", "input:/root/input"),
        *("--put", f"{Path(__file__).with_name('pipeline.sh')}:/root/pipeline.sh"),
        *("--exec", f"sh pipeline.sh input {MOVES} && rerand status --json"),
        timeout=600,
    )

    assert result.status == 0, result
    first_line, rest = result.output.split("\n", 1)
    assert first_line == f"{digest}  -"
    for row in json.loads(rest):
        assert row["rollbacks"] == 0
        assert (row["generation"] >= MOVES) == (row["name"] in ("vfs", "pm"))


@pytest.mark.parametrize("name", ["vfs", "pm"])
@pytest.mark.parametrize("kind", ["functions", "globals"])
def test_things_move_relative_to_each_other(inspected, name, kind):
    before = layout(inspected, name)[kind]
    assert layout(inspected, name)[kind] == before
    inspected.check(f"rerand {name}")
    after = layout(inspected, name)[kind]

    common = sorted(before.keys() & after.keys())
    assert len(common) >= 10
    assert all(before[symbol] != after[symbol] for symbol in common)
    pairs = list(itertools.combinations(common, 2))
    kept = [(a, b) for a, b in pairs if before[a] - before[b] == after[a] - after[b]]
    assert len(kept) < len(pairs) / 10
    assert sorted(common, key=before.get) != sorted(common, key=after.get)


def test_every_component_moves_and_verifies(inspected):
    before = status(inspected)
    assert before.keys() >= CORE
    inspected.check("rerand --verify --all")
    for name, row in status(inspected).items():
        assert row["generation"] == before[name]["generation"] + 1
        assert row["build"] == before[name]["build"] != 0
        assert row["rollbacks"] == before[name]["rollbacks"]


def test_the_log_describes_a_move(inspected):
    inspected.check("rerand vfs")
    move = json.loads(inspected.check("rerand log --json"))[-1]
    assert (move["name"], move["outcome"]) == ("vfs", "committed")
    assert move["pause_us"] == status(inspected)["vfs"]["last_pause_us"]
    for key in ("load_us", "prepare_us", "pause_us", "objects", "bytes", "age_us"):
        assert move[key] > 0, key
    assert "committed" in inspected.check("rerand log")


def test_components_move_in_turn_until_that_is_turned_off(boot):
    guest = boot("rerand=10ms")
    guest.check("while rerand status --json | grep -q 'generation\": 0,'; do sleep 0.2; done")
    guest.check("rerand every off && rerand rm")
    stopped = status(guest)
    assert not any(row["rollbacks"] for row in stopped.values())

    guest.check("rerand every 10ms tty")
    target = stopped["tty"]["generation"] + 2
    guest.check(
        f"until [ $(rerand status | awk '$1 == \"tty\" {{print $2}}') -ge {target} ]; "
        "do sleep 0.1; done"
    )
    for name, row in status(guest).items():
        assert name == "tty" or row["generation"] == stopped[name]["generation"]


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("rerand", "component"),
        ("rerand vfs nosuch", "nosuch"),
        ("rerand --al", "--al"),
        ("rerand every 5", "'5'"),
        ("rerand every 0s", "'0s'"),
        ("rerand --inject melt vfs", "melt"),
        ("rerand status --jsno", "--jsno"),
        ("service frob vfs", "frob"),
        ("service restart nosuch", "nosuch"),
        ("hardening --jsno", "--jsno"),
    ],
)
def test_a_bad_argument_is_named_and_nothing_moves(inspected, command, named):
    before = status(inspected)
    result = inspected.run(command)
    assert result.status == 2
    assert named in result.errors
    assert len(result.errors.splitlines()) == 1
    assert status(inspected) == before


@pytest.mark.parametrize(
    "command", ["rerand layout vfs --json", "rerand --inject crash vfs", "service crash vfs"]
)
def test_inspection_needs_its_boot_option(guest, command):
    result = guest.run(command)
    assert (result.status, result.output) == (1, "")
    assert "inspect=on" in result.errors

"""`riffle attest path` on --asr programs, which have another layout in each run."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from harness.guest import MODEL
from harness.offers import offered
from harness.processes import RIFFLE
from harness.wire_tap import tapped
from riffle.attest import engine, neutral
from riffle.attest.graph import Graph
from riffle.attest.placed import SEED_BYTES, PlacedProgram, open_program
from riffle.attest.wire import Kind
from riffle.paths import ROOT

HERE = Path(__file__).parent
PUMP = [ROOT / "docs/pump" / name for name in ("pump.c", "attacker.c")]
BUILDS = {
    "asr-pump": ["-O1", "--asr-structs", *PUMP],
    "asr-paths": ["-O2", HERE / "paths.c"],
    "asr-jumps": ["-O2", HERE / "jumps.c"],
}
DOSE = ("--region", "dose", "--library", "printf")
HONEST_RUNS = 5
MOST_LAYOUTS = 100  # in which to see both orders of two functions

pytestmark = pytest.mark.skipif(MODEL != "riffle", reason="only our emulator has the engine")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("placed")
    for name, words in BUILDS.items():
        subprocess.run([RIFFLE, "cc", "--asr", *words, "-o", folder / name], check=True)
    return folder


@pytest.fixture(scope="module")
def device(boot_device, built, request):
    with boot_device(
        *getattr(request, "param", ()), programs=[built / name for name in BUILDS]
    ) as booted:
        yield booted


@pytest.fixture
def recorded_pump(device, path, built):
    with offered(device, "asr-pump"):
        for units in (5, 50):
            result = path("record", built / "asr-pump", units, *DOSE)
            assert result.status == 0, result
    assert device.check("cat printed") == "delivered 500000 nl\nrefused 50 units\n"
    return built / "asr-pump"


@pytest.fixture
def seeds(monkeypatch):
    """Those that the verifier has been given."""
    seen, placed_by = [], PlacedProgram.placed_by

    def watch(program, seed):
        seen.append(seed)
        return placed_by(program, seed)

    monkeypatch.setattr(PlacedProgram, "placed_by", watch)
    return seen


def test_the_honest_pump_passes_in_every_layout(device, path, recorded_pump, seeds):
    with offered(device, "asr-pump"):
        for units in (5, 50) * HONEST_RUNS:
            result = path("verify", recorded_pump, units)
            assert result.status == 0, result
            assert "dose took a recorded path" in result.output
        assert "already recorded" in path("record", recorded_pump, 5, *DOSE).output
    assert len(set(seeds)) == 2 * HONEST_RUNS + 1


@pytest.mark.parametrize(
    ("attack", "units", "delivered", "difference", "verdict"),
    [
        ("count", 5, 2_000_000, r"in the loop at dose.*: its count is \d+, not \d+", "legal, but"),
        ("branch", 50, 5_000_000, r"segment 0, from dose: dose\S+ led to dose", "legal, but"),
        (
            "reverse",
            5,
            -500_000,
            "to motor_reverse@entry, not to motor_forward@entry",
            "legal, but",
        ),
        ("pointer", 5, 40_000_000, "led to motor_flush", "impossible.*can't lead to motor_flush"),
    ],
)
def test_an_attack_on_the_pump_is_named(
    device, path, recorded_pump, attack, units, delivered, difference, verdict
):
    with offered(device, f"asr-pump {attack}"):
        result = path("verify", recorded_pump, units)
    assert device.check("cat printed") == f"delivered {delivered} nl\n"
    assert result.status == 1, result
    assert re.search(f"first difference: .*{difference}", result.output), result
    assert re.search(f"the path is {verdict}", result.output), result


# Execute-only code can't be changed at all.
@pytest.mark.parametrize("device", [["xom=off"]], indirect=True, ids=["xom=off"])
def test_changed_code_is_impossible_and_is_not_recorded(device, path, built):
    jumps = built / "asr-jumps"
    with offered(device, "asr-jumps"):
        assert path("record", jumps, 5, "--region", "region").status == 0
    with offered(device, "asr-jumps patch"):
        result = path("verify", jumps, 5)
        refused = path("record", jumps, 5, "--region", "region")
    assert device.check("cat printed") == "15\n15\n"
    assert (result.status, refused.status) == (1, 1)
    assert "its instructions differ" in result.output
    assert re.search("the path is impossible.*not the program's", result.output), result
    assert "no good run" in refused.errors


def test_a_run_is_the_same_whichever_way_its_tail_calls_lead(device, link, built):
    region = engine.Region(open_program(built / "asr-jumps"), "region")
    pairs = (("ping", "pong"), ("up", "down"), ("down", "down@entry"))
    unseen = {(pair, is_ahead) for pair in pairs for is_ahead in (False, True)}
    unseen.remove((pairs[-1], True))  # entries come before all bodies
    runs = []
    with offered(device, "asr-jumps"):
        while unseen and len(runs) < MOST_LAYOUTS:
            run, placed = engine.follow(link, device.key, region, "asr-jumps", b"100000")
            runs.append(neutral.to_neutral(run, placed.program, Graph(placed)))
            address = placed.program.address_of
            unseen -= {(pair, address(pair[0]) < address(pair[1])) for pair in pairs}
    assert not unseen
    assert all(run == runs[0] for run in runs)
    assert (runs[0].flags, max(it.times for it in runs[0].segments)) == (0, 100_000)


def test_the_same_counts_in_another_order_are_noticed(device, path, built):
    with offered(device, "asr-paths"):
        assert path("record", built / "asr-paths", "swapped 0", "--region", "region").status == 0
        assert path("verify", built / "asr-paths", "swapped 0").status == 0
    with offered(device, "asr-paths 1"):
        result = path("verify", built / "asr-paths", "swapped 0")
    assert result.status == 1
    assert "but not their order" in result.output


def test_listed_functions_are_found_in_every_layout(device, path, built):
    listed = [f"--library={name}" for name in ("snprintf", "qsort", "longjmp")]
    with offered(device, "asr-paths"):
        result = path("record", built / "asr-paths", "library 1", "--region", "region", *listed)
        assert result.status == 0, result
    with offered(device, "asr-paths 0x123456"):
        for _ in range(HONEST_RUNS):
            result = path("verify", built / "asr-paths", "library 1")
            assert result.status == 0, result


def test_a_reference_tells_nothing_of_a_layout(device, path, built, tmp_path):
    references = []
    with offered(device, "asr-pump"):
        for _ in range(2):
            assert path("record", built / "asr-pump", 5, *DOSE).status == 0
            references.append(json.loads((tmp_path / "reference").read_text()))
            (tmp_path / "reference").unlink()
    assert references[0] == references[1]


def test_the_seed_travels_encrypted_and_cannot_be_changed(device, path, recorded_pump, seeds):
    with offered(device, "asr-pump"), tapped(device) as tap:
        assert path("verify", recorded_pump, 5, address=tap.address).status == 0
        assert seeds[0] not in b"".join(tap.answers)
        earlier = tap.answers[-1][-SEED_BYTES:]
        for change in (
            lambda it: it[:-1] + bytes([it[-1] ^ 1]),
            lambda it: it[:-SEED_BYTES] + earlier,
        ):
            tap.changes = {Kind.PATH_REPORT: change}
            result = path("verify", recorded_pump, 5, address=tap.address)
            assert (result.status, result.output) == (1, "")
            assert "the seed was changed" in result.errors


@pytest.mark.parametrize(
    ("name", "complaint"), [("pump", "can't be laid out"), ("asr-paths", "ran another program")]
)
def test_another_program_on_offer_is_refused(device, path, recorded_pump, name, complaint):
    with offered(device, name):
        for _ in range(2):
            result = path("verify", recorded_pump, 5, "--name", name)
            assert (result.status, complaint in result.errors) == (1, True), result


def test_an_inlined_function_is_no_region(path, built):
    result = path("record", built / "asr-pump", 5, "--region", "attack")
    assert (result.status, "noinline" in result.errors) == (2, True)

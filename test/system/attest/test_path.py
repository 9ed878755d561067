"""`riffle attest path`: the dosing pump's attacks, and the engine's parts."""

import json
import re
import shutil
import socket
from pathlib import Path

import pytest

from harness.guest import MODEL
from harness.offers import offered
from harness.wire_tap import tapped
from riffle.attest import diagnosis, engine, keys, memory, wire
from riffle.attest.graph import Graph
from riffle.attest.program import Program
from riffle.attest.wire import Kind
from riffle.errors import RiffleError
from riffle.paths import BUILD

PATHS = BUILD / "programs" / "paths"
TABLE_SEGMENTS = 4096
AWAIT_NO_RUN = "while ps | grep -q ' paths$'; do sleep 0.1; done"

pytestmark = pytest.mark.skipif(MODEL != "riffle", reason="only our emulator has the engine")


@pytest.fixture
def recorded_pump(device, path, pump):
    with offered(device, "pump"):
        for units in (5, 50):
            result = path("record", pump, units, "--region", "dose", "--library", "printf")
            assert result.status == 0, result
    assert device.check("cat printed") == "delivered 500000 nl\nrefused 50 units\n"
    return pump


def ask(device, link, body):
    return link.exchange(engine.challenge_for(link, device.key.run, body), Kind.PATH_REPORT)


def run_paths(device, link, given, *library):
    region = engine.Region(Program(PATHS), "region", library)
    return engine.run(link, device.key, region, "paths", given.encode())


def test_the_honest_pump_passes_wherever_it_is_loaded(device, path, recorded_pump):
    with offered(device, "pump"):
        for units in (5, 50, 5):
            result = path("verify", recorded_pump, units)
            assert result.status == 0, result
            assert "dose took a recorded path" in result.output


@pytest.mark.parametrize(
    ("attack", "units", "delivered", "difference", "verdict"),
    [
        ("count", 5, 2_000_000, r"in the loop at dose.*: its count is \d+, not \d+", "legal, but"),
        ("branch", 50, 5_000_000, r"segment 0, from dose: dose\S+ led to dose", "legal, but"),
        ("reverse", 5, -500_000, "led to motor_reverse, not to motor_forward", "legal, but"),
        ("pointer", 5, 40_000_000, "led to motor_flush", "impossible.*can't lead to motor_flush"),
        ("swap", 5, 2_000_000, "its instructions differ", "impossible.*not the program's"),
    ],
)
def test_an_attack_on_the_pump_is_named(
    device, path, recorded_pump, attack, units, delivered, difference, verdict
):
    with offered(device, f"pump {attack}"):
        result = path("verify", recorded_pump, units)
    assert device.check("cat printed") == f"delivered {delivered} nl\n"
    assert result.status == 1, result
    assert re.search(f"first difference: .*{difference}", result.output), result
    assert re.search(f"the path is {verdict}", result.output), result


@pytest.mark.parametrize(("attack", "status"), [("swap", 0), ("patch", 1)])
def test_memory_attestation_misses_code_that_is_swapped_back(device, attest, pump, attack, status):
    start = f"rm -f in out; mkfifo in out; pump {attack} <in >out & exec 3>in 4<out; echo $!"
    pid = device.check(start).strip()
    assert device.check("echo 5 >&3; read line <&4; echo $line") == "delivered 2000000 nl\n"
    result = attest(device, "memory", pid, "--program", pump)
    device.check(f"exec 3>&- 4<&-; wait {pid}")
    assert result.status == status, result


def test_an_impossible_run_is_not_recorded(device, path, pump, tmp_path):
    with offered(device, "pump swap"):
        result = path("record", pump, 5, "--region", "dose", "--library", "printf")
    assert result.status == 1
    assert "no good run" in result.errors
    assert not (tmp_path / "reference").exists()


def test_a_replayed_altered_or_foreign_report_is_refused(device, path, recorded_pump, tmp_path):
    with offered(device, "pump"), tapped(device) as tap:
        assert path("verify", recorded_pump, 5, address=tap.address).status == 0
        good = tap.answers[-1]
        changes = [(lambda answer: good, "replay")]
        changes += [
            (lambda it, at=at: it[:at] + bytes([it[at] ^ 1]) + it[at + 1 :], "altered")
            for at in range(wire.HEADER.size, len(good), 97)
        ]
        for change, complaint in changes:
            tap.changes = {Kind.PATH_REPORT: change}
            result = path("verify", recorded_pump, 5, address=tap.address)
            assert (result.status, result.output) == (1, "")
            assert complaint in result.errors
        assert device.key.path_secret not in b"".join(tap.answers)
        tap.changes = {}
        other = keys.generate(tmp_path / "other")
        result = path("verify", recorded_pump, 5, key=other)
        assert (result.status, "the device has another key" in result.errors) == (1, True)
        other.write_text(json.dumps(json.loads(other.read_text()) | {"run": device.key.run.hex()}))
        result = path("verify", recorded_pump, 5, key=other)
        assert (result.status, "signed with another key" in result.errors) == (1, True)


def test_the_paths_of_nested_loops_are_kept_once_with_counters(device, link):
    with offered(device, "paths"):
        small, large = (run_paths(device, link, f"nested {limit}") for limit in (5, 40))
    assert [it.hash for it in small.segments] == [it.hash for it in large.segments]
    assert max(it.depth for it in large.segments) == 3
    # A loop's first round ends the segment before it, and its last leads elsewhere.
    assert max(it.times for it in large.segments) == 40 * 40 * (40 - 2)
    assert sum(it.times * it.instructions for it in large.segments) == large.instructions


def test_preemption_faults_and_another_process_at_the_same_code_change_nothing(device, link):
    with offered(device, "paths"):
        alone = run_paths(device, link, "disturbed 1000000")
        rival = device.check("echo nested 100000 | paths & echo $!").strip()
        crowded = run_paths(device, link, "disturbed 1000000")
        device.check(f"kill {rival}; wait {rival} 2>/dev/null; true")
    assert crowded == alone
    assert (alone.flags, alone.calls) == (0, 1)


def test_a_listed_function_counts_only_as_its_call(device, link):
    listed = ("snprintf", "qsort", "longjmp")
    with offered(device, "paths"):
        whole, other = (run_paths(device, link, f"library {it}") for it in (1, 0x123456))
        short, same = (run_paths(device, link, f"library {it}", *listed) for it in (1, 0x123456))
    assert whole.order != other.order
    assert short == same
    assert short.instructions < whole.instructions / 10
    for run, library in ((whole, ()), (short, listed)):
        region = engine.Region(Program(PATHS), "region", library)
        assert diagnosis.impossibility(run, region, Graph(region)) is None


def test_the_same_counts_in_another_order_are_noticed(device, path):
    with offered(device, "paths"):
        assert path("record", PATHS, "swapped 0", "--region", "region").status == 0
    with offered(device, "paths 1"):
        result = path("verify", PATHS, "swapped 0")
    assert result.status == 1
    assert "but not their order" in result.output


@pytest.mark.parametrize(
    ("shape", "good", "bad", "complaint"),
    [
        ("varied", 100, 2 * TABLE_SEGMENTS, "table of segments was full"),
        ("recursive", 100, 5000, "table of nested calls was full"),
        ("recursive", 100, 100_000, "table of branches was full"),
    ],
)
def test_a_full_table_is_reported(device, path, shape, good, bad, complaint):
    with offered(device, "paths"):
        assert path("record", PATHS, f"{shape} {good}", "--region", "region").status == 0
        refused = path("record", PATHS, f"{shape} {bad}", "--region", "region")
    with offered(device, f"paths {bad}"):
        result = path("verify", PATHS, f"{shape} {good}")
    assert (refused.status, result.status) == (1, 1)
    assert complaint in refused.errors
    assert complaint in result.output


@pytest.mark.parametrize(
    ("given", "complaint"), [("crash 1", "ended inside region"), ("nothing", "never called region")]
)
def test_a_run_that_is_not_whole_is_no_reference(device, path, given, complaint):
    with offered(device, "paths"):
        result = path("record", PATHS, given, "--region", "region")
    assert result.status == 1
    assert complaint in result.errors


def test_a_stuck_run_is_ended_and_the_next_one_works(device, link):
    region = engine.Region(Program(PATHS), "region")
    with offered(device, "paths"):
        first = run_paths(device, link, "nested 3")
        body = engine.CHALLENGE.pack(b"paths", 100) + region.request() + b"stuck 1000"
        ask(device, link, body)
        assert run_paths(device, link, "nested 3") == first


def test_only_what_root_offers_can_be_run(device, path, pump):
    result = path("record", pump, 5, "--region", "dose", "--name", "sh", "--timeout", 2)
    assert result.status == 3
    assert "only root" in device.check("su user -c 'attest-offer /bin/sh' 2>&1; true")


def test_the_public_half_works_only_beside_the_whole_key(device, path, recorded_pump, tmp_path):
    public = Path(f"{device.key.path}.pub")
    with offered(device, "pump"):
        alone = path("verify", recorded_pump, 5, key=shutil.copy(public, tmp_path))
        assert path("verify", recorded_pump, 50, key=public).status == 0
    assert (alone.status, "riffle attest authorize" in alone.errors) == (2, True)
    assert device.check("cat printed") == "refused 50 units\n"


def test_a_verifier_of_paths_cannot_measure_memory(device, link):
    body = memory.Challenge("vfs").pack(memory.fetch_ticket(link))
    with pytest.raises(wire.RefusedError, match="another key"):
        link.exchange(memory.authenticated(device.key.run, Kind.CHALLENGE, body), Kind.REPORT)


def test_no_challenge_is_taken_twice_even_if_it_was_refused(device, link):
    body = (
        engine.CHALLENGE.pack(b"echo", 60_000) + engine.Region(Program(PATHS), "region").request()
    )
    sent = []

    def attempt():
        sent.append(engine.challenge_for(link, device.key.run, body))
        link.exchange(sent[-1], Kind.PATH_REPORT)

    with pytest.raises(wire.RefusedError, match="not on offer"):
        attempt()
    with offered(device, "echo ran", folder="/bin"):
        with pytest.raises(wire.RefusedError, match="stale"):
            link.exchange(sent[0], Kind.PATH_REPORT)
        link.patiently(attempt)
        with pytest.raises(wire.RefusedError, match="stale"):
            link.exchange(sent[-1], Kind.PATH_REPORT)
    assert device.check("cat printed") == "ran\n"


def test_a_forged_refusal_starts_no_second_run(device, path, recorded_pump):
    busy = wire.message(Kind.REFUSAL, wire.Reason.BUSY.to_bytes(8, "little"))
    with offered(device, "pump"), tapped(device) as tap:
        tap.changes = {Kind.PATH_REPORT: lambda _: busy}
        result = path("verify", recorded_pump, 5, address=tap.address)
    assert (result.status, "made already" in result.errors) == (1, True)
    assert device.check("cat printed") == "delivered 500000 nl\n"


def test_a_challenge_without_a_key_runs_nothing(device, link):
    """This is what a verifier sent before path runs needed a key."""
    body = engine.CHALLENGE.pack(b"echo", 1000) + engine.Region(Program(PATHS), "region").request()
    keyless = wire.HEADER.pack(wire.MAGIC, 1, 8, wire.HEADER.size + len(body)) + body
    with offered(device, "echo ran", folder="/bin"), pytest.raises(wire.RefusedError, match="vers"):
        link.patiently(lambda: link.exchange(keyless, Kind.PATH_REPORT))
    assert device.check("cat printed") == ""


@pytest.mark.parametrize(("options", "ids"), [("", "65533 65533"), ("--user user", "1000 1000")])
def test_an_offered_program_runs_without_roots_rights(device, path, options, ids):
    """It lies in root's own folder, which that user can't even search."""
    device.check("cp /bin/dash /root/shell; chmod 4755 /root/shell")
    script = "echo $(id -ru) $(id -G); id -u; wc /root/shell || true >&7 || echo refused"
    with offered(device, f"shell -c '{script}' 7>/dev/null", folder=f"{options} /root"):
        path("record", PATHS, "", "--region", "region", "--name", "shell")
    printed = device.check("cat printed").splitlines()
    assert printed[:2] + printed[-1:] == [ids, ids.split()[0], "refused"]


def test_a_run_that_is_cut_off_outside_the_region_gets_no_report(device, link):
    request = engine.Region(Program(PATHS), "region").request()
    body = engine.CHALLENGE.pack(b"paths", 1000) + request + b"nested 3 lingers"
    with offered(device, "paths"):
        run_paths(device, link, "nested 3")
        with pytest.raises(wire.RefusedError, match="did not end in time"):
            ask(device, link, body)
        device.check(AWAIT_NO_RUN)


def test_a_run_leaves_no_child_behind(device, link):
    with offered(device, "paths"):
        run_paths(device, link, "nested 3 leaves")
        device.check(AWAIT_NO_RUN)


def test_a_run_ends_with_its_offer(device, link):
    request = engine.Region(Program(PATHS), "region").request()
    body = engine.CHALLENGE.pack(b"paths", 600_000) + request + b"nested 3 lingers"
    with socket.create_connection(device.address) as verifier:
        with offered(device, "paths"):
            run_paths(device, link, "nested 3")
            verifier.sendall(engine.challenge_for(link, device.key.run, body))
            device.check("until [ $(ps | grep -c ' paths$') = 2 ]; do sleep 0.1; done")
        device.check(AWAIT_NO_RUN)


def test_the_network_sees_neither_the_input_nor_the_report(device, link, monkeypatch):
    seen, transfer = [], link.transfer

    def watch(request):
        seen.extend([request, transfer(request)])
        return seen[-1]

    monkeypatch.setattr(link, "transfer", watch)
    with offered(device, "paths"):
        run = run_paths(device, link, "nested 40")
    for secret in (b"nested", engine.MAGIC, bytes.fromhex(run.segments[-1].hash)):
        assert secret not in b"".join(seen)


def with_other_input(body):
    """It is encrypted, so this can only flip a bit: "nested 3" becomes "nested 2"."""
    return body[:-1] + bytes([body[-1] ^ 1])


def with_other_name(body):
    return body.replace(b"paths\0", b"other\0")


@pytest.mark.parametrize("alter", [with_other_input, with_other_name])
@pytest.mark.parametrize("has_key", [False, True], ids=["outsider", "another verifier"])
def test_a_request_that_was_changed_on_its_way_is_noticed(
    device, link, monkeypatch, alter, has_key
):
    def change(request):
        if wire.HEADER.unpack_from(request)[2] != Kind.PATH_CHALLENGE:
            return request
        body = alter(request[wire.HEADER.size : -memory.HASH_BYTES])
        if has_key:
            return memory.authenticated(device.key.run, Kind.PATH_CHALLENGE, body)
        return request[: wire.HEADER.size] + body + request[-memory.HASH_BYTES :]

    transfer = link.transfer
    monkeypatch.setattr(link, "transfer", lambda request: transfer(change(request)))
    device.check("ln -sf paths /usr/local/bin/other")
    complaint = "altered" if has_key else "another key"
    with (
        offered(device, "paths"),
        offered(device, "other"),
        pytest.raises(RiffleError, match=complaint),
    ):
        run_paths(device, link, "nested 3")

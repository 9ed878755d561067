"""`riffle attest memory`: its verdicts while the system moves, and what each side refuses."""

import json
import socket
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from harness.processes import RIFFLE
from harness.wire_tap import tapped
from riffle.attest import genuine, keys, memory, verify_memory, wire
from riffle.attest.memory import MODES, USER_END, Access, Challenge, Flag, Measurement
from riffle.attest.rig import PROGRAM_FOLDER
from riffle.attest.wire import Kind, Reason, RefusedError
from riffle.errors import RiffleError
from riffle.guest.qmp import Qmp
from riffle.images import archive
from riffle.paths import BUILD, IMAGES, ROOT

HONEST_RUNS = 100
TRAP = b"\xcc"


def status(device):
    return {row["name"]: row for row in json.loads(device.check("rerand status --json"))}


def genuine_pages(name, measurement):
    placement = measurement.placement
    build = genuine.builds_of(name, [])[placement.build_hash]
    return list(genuine.component_pages(build, placement.seed))


def refusal(link, request):
    with pytest.raises(RefusedError) as raised:
        link.exchange(request, Kind.REPORT)
    return raised.value.reason


def challenge_for(device, link, target="tty", **settings):
    body = Challenge(target, **settings).pack(memory.fetch_ticket(link))
    return memory.authenticated(device.key.memory, Kind.CHALLENGE, body)


def flipped(data, index):
    return data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :]


def test_honest_attestations_all_pass_while_everything_moves(boot_device, attest):
    with boot_device("rerand=100ms") as device:
        names = [name for name in status(device) if name != "kernel"]
        for run in range(HONEST_RUNS):
            name, mode = names[run % len(names)], MODES[run // len(names) % len(MODES)]
            result = attest(device, "memory", name, "--lock", mode)
            assert result.status == 0, f"{name}, {mode}: {result}"
            assert result.output.startswith(f"{name} is genuine")
        rows = status(device).values()
        assert sum(row["generation"] for row in rows) > 0
        assert not any(row["rollbacks"] or row["restarts"] for row in rows)


@pytest.mark.parametrize("mode", MODES)
def test_a_move_in_the_middle_gives_no_false_verdict(device, link, mode):
    before = status(device)["vfs"]["generation"]
    challenge = Challenge("vfs", mode, pause_after=2)
    measurement = Measurement(link, device.key.memory, challenge)
    device.check("rerand --verify vfs attest")
    report = measurement.resume()
    pages = list(genuine_pages("vfs", measurement))
    assert verify_memory.find_objection(measurement, challenge, lambda _: pages) is None
    if mode.endswith("-ext"):
        assert bool(measurement.release().flags & Flag.GONE) or report.restarts
    if mode == "no-lock" or mode.startswith("inc-lock"):
        assert report.restarts > 0
        assert measurement.placement.generation > before


class Ram:
    """The guest's physical memory, through the emulator's debugging stub."""

    def __init__(self, qmp, folder, size):
        self._stub = folder / "stub"
        qmp.execute("pmemsave", {"val": 0, "size": size, "filename": str(folder / "ram")})
        self._contents = (folder / "ram").read_bytes()
        (folder / "ram").unlink()
        qmp.monitor(f"gdbserver unix:{self._stub},server=on,wait=off")

    def write(self, page, offset, byte):
        """Change a byte of each frame that held this page."""
        size = memory.PAGE_BYTES
        frames = [at for at in range(0, len(self._contents), size) if self._holds(at, page)]
        writes = [f"M{frame + offset:x},1:{byte:02x}" for frame in frames]
        assert writes
        with socket.socket(socket.AF_UNIX) as stub:
            stub.connect(str(self._stub))
            for packet in ("Qqemu.PhyMemMode:1", *writes, "D"):
                stub.sendall(f"${packet}#{sum(packet.encode()) % 256:02x}".encode())
                answer = b""
                while b"$OK#" not in answer:
                    answer += stub.recv(size) or pytest.fail(f"{packet}: {answer}")

    def _holds(self, at, page):
        return self._contents.startswith(page.contents, at)


def test_one_changed_byte_fails_whether_code_padding_or_constant(boot_device, attest, tmp_path):
    with (
        boot_device("rerand=off", "inspect=on", qmp=tmp_path / "qmp") as device,
        closing(device.link()) as link,
        closing(Qmp(tmp_path / "qmp")) as qmp,
    ):
        pages = genuine_pages("vfs", Measurement(link, device.key.memory, Challenge("vfs")))
        code = [page for page in pages if page.access & Access.EXECUTE]
        # None is used now: the entry point, the last trap, and the last of the constants' page.
        start = json.loads(device.check("rerand layout vfs --json"))["functions"]["_start"]
        (entry,) = (page for page in code if page.address == start - start % memory.PAGE_BYTES)
        constants = [page for page in pages if page not in code and any(page.contents)]
        assert code[-1].contents.endswith(TRAP)
        ram = Ram(qmp, tmp_path, qmp.execute("query-memory-size-summary")["base-memory"])
        end = memory.PAGE_BYTES - 1

        for page, offset in ((entry, start - entry.address), (code[-1], end), (constants[-1], end)):
            ram.write(page, offset, page.contents[offset] ^ 1)
            result = attest(device, "memory", "vfs")
            assert result.status == 1, result
            assert "vfs is NOT genuine: its memory differs" in result.output
            ram.write(page, offset, page.contents[offset])
            assert attest(device, "memory", "vfs").status == 0


def test_a_build_that_is_not_the_genuine_one_fails(device, attest, tmp_path):
    members = archive.members_of(IMAGES / "system.img")
    others = [archive.Member(it.name, it.kind, it.contents + b"\0") for it in members]
    (tmp_path / "other.img").write_bytes(archive.pack(others))
    result = attest(device, "memory", "vfs", "--builds", tmp_path / "other.img")
    assert result.status == 1
    assert "not among the genuine ones" in result.output


def test_a_process_is_compared_with_its_program_or_with_a_file(device, attest, tmp_path):
    device.send("marker sparse 0")
    pid, address = device.read_line().split()
    (tmp_path / "right").write_bytes(b"RIFFLE-MALWARE!")
    (tmp_path / "wrong").write_bytes(b"RIFFLE-MALWARE?")
    results = [
        attest(device, "memory", pid, *options).status
        for options in (
            ("--program", BUILD / "programs/marker"),
            ("--program", BUILD / "programs/paths"),
            ("--expect", tmp_path / "right", "--at", address),
            ("--expect", tmp_path / "wrong", "--at", address),
            ("--expect", tmp_path / "right", "--at", address, "--access", "r"),
        )
    ]
    assert results == [0, 1, 0, 1, 1]
    for command, complaint in (("execute", "its memory differs"), ("quit", "not running")):
        device.send(command)
        assert device.read_line() == "done"
        if command == "quit":
            device.check("true")
        result = attest(device, "memory", pid, "--program", BUILD / "programs/marker")
        assert (result.status, complaint in result.output + result.errors) == (1, True)


@pytest.fixture(scope="module")
def placed_markers(tmp_path_factory):
    """Two --asr builds of one source, and an object file, which is relocatable as they are."""
    folder = tmp_path_factory.mktemp("placed")
    source = Path(__file__).with_name("marker.c")
    for name, options in (("placed", "--asr -O1"), ("other", "--asr -O0"), ("object", "-c")):
        command = [RIFFLE, "cc", *options.split(), f"-I{ROOT}/interfaces", source]
        subprocess.run([*command, "-o", folder / name], check=True)
    return folder


@pytest.fixture(scope="module")
def placing_device(boot_device, placed_markers):
    with boot_device(programs=[placed_markers / "placed"]) as booted:
        yield booted


def verdict(attest, device, pid, program):
    result = attest(device, "memory", pid, "--program", program)
    return result.status, "its memory differs" in result.output


def test_an_asr_program_is_genuine_in_each_of_its_layouts(placing_device, attest, placed_markers):
    device, seeds = placing_device, set()
    for _ in range(3):
        device.send("placed store 0")
        pid, _ = device.read_line().split()
        device.send("find")
        assert (device.read_line(), device.read_line()) == ("10000000", "done")
        assert verdict(attest, device, pid, placed_markers / "placed") == (0, False)
        assert verdict(attest, device, pid, placed_markers / "other") == (1, True)
        assert verdict(attest, device, pid, BUILD / "programs/marker") == (1, True)
        with closing(device.link()) as link:
            challenge = Challenge(int(pid), "all-lock")
            seeds.add(Measurement(link, device.key.memory, challenge).placement.seed)
        device.send("execute")
        assert device.read_line() == "done"
        assert verdict(attest, device, pid, placed_markers / "placed") == (1, True)
        device.send("quit")
        assert device.read_line() == "done"
    assert len(seeds) == 3


def test_a_forked_asr_program_is_genuine_and_outlasts_a_move_of_pm(
    placing_device, attest, placed_markers
):
    device = placing_device
    device.check("rm -f in out; mkfifo in out; placed alias <in >out & exec 3>in 4<out")
    parent = device.check("read pid arena <&4; echo $pid").strip()
    (child,) = set(device.check("ps | awk '/[p]laced/ { print $1 }'").split()) - {parent}
    device.check("rerand pm")
    assert verdict(attest, device, child, placed_markers / "placed") == (0, False)
    device.check("echo quit >&3; wait; exec 3>&- 4<&-")


def test_an_asr_program_is_genuine_after_each_move(placing_device, attest, placed_markers):
    device = placing_device
    device.check("rm -f in out; mkfifo in out; placed store 0 <in >out & exec 3>in 4<out")
    pid = device.check("read pid arena <&4; echo $pid").strip()
    device.check(f"rerand --pid {pid}; (while rerand --pid {pid}; do :; done) 2>/dev/null & true")
    for program, expected in (("placed", 0), ("placed", 0), ("placed", 0), ("other", 1)):
        result = attest(device, "memory", pid, "--program", placed_markers / program)
        assert (result.status, "generation" in result.output) == (expected, True), result
    device.check("echo quit >&3; wait; exec 3>&- 4<&-")


def test_other_files_are_no_asr_program(placing_device, attest, placed_markers):
    assert verdict(attest, placing_device, 1, placed_markers / "placed") == (1, True)
    result = attest(placing_device, "memory", 1, "--program", placed_markers / "object")
    assert (result.status, "not a program" in result.errors) == (2, True)


def test_a_components_writable_memory_is_never_locked(device, link):
    challenge = Challenge("vfs", "all-lock-ext", span=range(USER_END))
    assert Measurement(link, device.key.memory, challenge).report.error != 0
    measurement = Measurement(link, device.key.memory, Challenge("vfs", "all-lock-ext"))
    assert device.check("echo written >file; cat file") == "written\n"
    assert measurement.release().writes == 0


def start_counter(device):
    """Return the ID of a process that writes its memory for each line that it is sent."""
    pid = device.check("rm -f in out; mkfifo in out; cat <in >out & exec 3>in 4<out; echo $!")
    assert device.check("echo first >&3; read line <&4; echo $line") == "first\n"
    return int(pid)


def test_a_crash_of_attest_releases_its_locks(device, link, attest):
    challenge = Challenge(start_counter(device), "all-lock-ext", range(USER_END), hold_seconds=600)
    Measurement(link, device.key.memory, challenge)
    device.check("echo second >&3; service crash attest")
    assert device.check("read line <&4; echo $line; exec 3>&- 4<&-; wait") == "second\n"
    assert attest(device, "memory", "attest").status == 0


@pytest.mark.parametrize("mode", ["all-lock", "inc-lock", "cpy-lock-writeback"])
def test_a_process_can_be_killed_while_it_is_measured(device, link, mode):
    pid = start_counter(device)
    challenge = Challenge(pid, mode, range(USER_END), pause_after=1)
    measurement = Measurement(link, device.key.memory, challenge)
    device.check(f"echo second >&3; kill -9 {pid}; exec 3>&- 4<&-; wait")
    report = measurement.resume()
    assert report.flags & Flag.GONE
    assert (report.error != 0) == (mode == "inc-lock")


@pytest.mark.parametrize("mode", ["all-lock", "all-lock-ext", "detect"])
def test_a_process_that_is_gone_by_the_end_is_not_genuine(device, link, mode):
    pid = start_counter(device)
    challenge = Challenge(pid, mode, pause_after=1)
    measurement = Measurement(link, device.key.memory, challenge)
    device.check(f"kill -9 {pid}; exec 3>&- 4<&-; wait")
    assert measurement.resume().error == 0
    if mode.endswith("-ext"):
        measurement.release()
    assert "it ended" in verify_memory.find_objection(measurement, challenge, lambda _: [])


@pytest.mark.parametrize(
    ("mishap", "complaint"),
    [("service restart attest", "unconfirmed"), ("kill -9 {pid}; wait {pid}; true", "it ended")],
    ids=["lock lost", "process ended"],
)
def test_an_extended_lock_that_does_not_last_fails(device, attest, monkeypatch, mishap, complaint):
    start = "rm -f in out; mkfifo in out; marker store <in >out & exec 3>in 4<out; read line <&4"
    pid = device.check(f"{start}; echo $!").strip()
    release = Measurement.release

    def release_late(measurement):
        device.check(mishap.format(pid=pid))
        return release(measurement)

    monkeypatch.setattr(Measurement, "release", release_late)
    options = ("--program", BUILD / "programs/marker", "--lock", "all-lock-ext")
    result = attest(device, "memory", pid, *options)
    device.check("exec 3>&- 4<&-; wait")
    assert "is genuine" in result.output
    assert result.status != 0
    assert complaint in result.errors


def test_a_build_that_the_placer_refuses_is_reported():
    with pytest.raises(RiffleError, match="can't replay that build"):
        list(genuine.component_pages(b"no build", bytes(32)))


def test_the_device_answers_again_after_net_was_away(boot_device, attest):
    crash = "until service crash net 2>/dev/null; do sleep 0.05; done"
    with boot_device("rerand=off", "inspect=on") as device:
        # rm waits twice as long after each crash, and three seconds after the eighth.
        device.check(f"for round in $(seq 8); do {crash}; done")
        device.check("until nc -z localhost 7001; do sleep 0.1; done")
        assert attest(device, "memory", "tty").status == 0


def test_measurements_lose_no_memory(boot_device):
    """A frame for each would outweigh the few dozen by which the servers' layouts differ."""
    rounds = 24
    with boot_device("rerand=off") as device, closing(device.link()) as link:
        pid = start_counter(device)
        free = []
        for number in range(2 + rounds):
            for mode in MODES:
                challenge = Challenge(pid, mode, range(USER_END), hold_seconds=0)
                assert Measurement(link, device.key.memory, challenge).report.pages > 0
            if number in (1, 1 + rounds):
                # A move drops the slots that a heap has armed, whose number grows with use.
                free.append(int(device.check("rerand --all >/dev/null; free_memory").split()[0]))
        assert abs(free[1] - free[0]) < rounds * len(MODES) * 0.75, free


def test_a_challenge_is_accepted_once(device, link):
    request = challenge_for(device, link)
    link.exchange(request, Kind.REPORT)
    assert refusal(link, request) == Reason.STALE
    device.check("rerand attest")
    assert refusal(link, request) == Reason.STALE
    device.check("service restart attest")
    assert refusal(link, request) == Reason.STALE


def test_a_challenge_with_any_byte_changed_is_refused_and_uses_nothing_up(device, link):
    request = challenge_for(device, link)
    for index in range(wire.HEADER.size, len(request)):
        assert refusal(link, flipped(request, index)) == Reason.FORGED
    link.exchange(request, Kind.REPORT)


def test_only_its_verifier_releases_a_lock(device, link):
    key = device.key.memory
    earlier = Measurement(link, key, Challenge("tty", "all-lock-ext"))
    earlier.release()
    measurement = Measurement(link, key, Challenge("tty", "all-lock-ext"))
    forged = memory.authenticated(bytes(32), Kind.RELEASE, measurement.report.challenge)
    replayed = memory.authenticated(key, Kind.RELEASE, earlier.report.challenge)
    assert (refusal(link, forged), refusal(link, replayed)) == (Reason.FORGED, Reason.STALE)
    assert refusal(link, challenge_for(device, link)) == Reason.BUSY
    assert not measurement.release().flags & Flag.EXPIRED


@pytest.mark.parametrize(
    ("request_bytes", "reason"),
    [
        (b"GET / HTTP/1.0\r\n", Reason.MALFORMED),
        (wire.HEADER.pack(wire.MAGIC, 2, Kind.HELLO, wire.HEADER.size), Reason.VERSION),
        (wire.HEADER.pack(wire.MAGIC, 1, Kind.CHALLENGE, 0), Reason.MALFORMED),
        (wire.message(Kind.CHALLENGE, b"short"), Reason.MALFORMED),
        (wire.message(Kind.PATH_CHALLENGE, b"short"), Reason.MALFORMED),
        (wire.message(Kind.PATH_CHALLENGE, b"x" * 8000), Reason.MALFORMED),
        (wire.message(Kind.REPORT), Reason.MALFORMED),
    ],
    ids=["http", "version", "no size", "short", "short path", "long path", "kind"],
)
def test_nonsense_is_refused(link, request_bytes, reason):
    assert refusal(link, request_bytes) == reason


def test_the_layout_is_not_on_the_wire_and_a_report_cannot_be_changed_or_replayed(device, attest):
    with tapped(device) as tap, closing(wire.Link(tap.address, device.timeout)) as link:
        measurement = Measurement(link, device.key.memory, Challenge("tty"))
        link.close()
        report = tap.answers[-1]
        placement = measurement.placement
        for secret in (*placement[:2], placement.first_address.to_bytes(8, "little")):
            assert secret not in report

        for change, complaint in (
            (lambda answer: report, "replay"),
            (lambda answer: flipped(answer, len(answer) // 2), "altered"),
            (lambda answer: wire.message(Kind.REPORT), "altered"),
        ):
            tap.changes = {Kind.REPORT: change}
            result = attest(device, "memory", "tty", address=tap.address)
            assert (result.status, result.output) == (1, "")
            assert complaint in result.errors


def test_another_key_is_refused(device, attest, tmp_path):
    keys.generate(tmp_path / "other")
    result = attest(device, "memory", "vfs", key=tmp_path / "other")
    assert result.status == 1
    assert "another key" in result.errors


@pytest.mark.parametrize(
    ("version", "table", "complaint"),
    [(archive.VERSION + 1, b"", "rebuild it"), (archive.VERSION, b"short", "damaged")],
)
def test_an_unreadable_archive_is_no_verdict(device, attest, tmp_path, version, table, complaint):
    (tmp_path / "other.img").write_bytes(archive.HEADER.pack(archive.MAGIC, version, 1) + table)
    result = attest(device, "memory", "vfs", "--builds", tmp_path / "other.img")
    assert result.status == 2
    assert complaint in result.errors


def test_an_updated_component_is_genuine_only_as_its_new_build(
    boot_device, attest, riffle, tmp_path
):
    """It is updated to the same sources, built from another seed."""
    sources = sorted((ROOT / "drivers/uart").glob("*.c"))
    assert riffle("cc", "--component", *sources, "-o", "uart.new", timeout=600).status == 0
    with boot_device(programs=[tmp_path / "uart.new"]) as device:
        device.send(f"service update uart {PROGRAM_FOLDER}/uart.new; echo $?")
        assert device.read_line() == "0"
        assert "not among the genuine ones" in attest(device, "memory", "uart").output
        assert attest(device, "memory", "uart", "--builds", tmp_path / "uart.new").status == 0

"""The kernel hides itself and its page tables, as seen from outside."""

import json
from dataclasses import replace

import pytest

from harness.guest import MODEL, TIMEOUT_SECONDS
from riffle.audit import checks, timing
from riffle.audit.examination import booted, examine
from riffle.audit.observation import USER_RING, Observation, memory_after, run, stopped_where
from riffle.audit.paging import LAST_ENTRY
from riffle.audit.snapshot import CHUNK, PAGE, WORD, Snapshot
from riffle.guest import transfer
from riffle.guest.channel import Frame, number_in, strings
from riffle.guest.machine import Configuration, time_limit
from riffle.paths import BUILD

SMALL = Configuration(MODEL, memory=96 << 20)
NMIS = 2000
NMI_COUNT_FROM_GDT = 0x1010  # ENTRY_NMI_COUNT
NMI_FRAME = range(0x400 - 40, 0x400)  # in the private page


def run_audit(riffle, *options):
    result = riffle("audit", "--json", "--memory", "96M", *options, timeout=3 * TIMEOUT_SECONDS)
    report = json.loads(result.output or "{}")
    assert "properties" in report, result
    print(*(it for it in report["properties"] if it["verdict"] == "fail"), sep="\n")
    assert (result.status == 0) == report["passed"]
    return result, {it["name"]: it["verdict"] for it in report["properties"]}


def failed(verdicts):
    return {name for name, verdict in verdicts.items() if verdict == "fail"}


@pytest.mark.parametrize("machine", ["riffle", "stock"])
def test_the_audit_passes(riffle, machine):
    result, verdicts = run_audit(riffle, "--machine", machine)
    assert result.status == 0, result
    assert verdicts.pop("heap_bounds") == ("pass" if machine == "riffle" else "off")
    assert set(verdicts.values()) == {"pass"}


@pytest.mark.parametrize(
    ("options", "properties"),
    [
        (["isolation=off", "iommu=off"], {"isolation", "iommu_domains", "iommu_hidden"}),
        (["ptrand=off", "heap=plain"], {"ptrand", "ptrand_secret", "iommu_hidden"}),
        (
            ["seed=1", "inspect=on", "rerand=off", "xom=off"],
            {
                "kernel_placement",
                "kernel_regions",
                "kernel_execute_only",
                "execute_only",
                "program_execute_only",
            },
        ),
    ],
    ids=["isolation", "ptrand", "seed"],
)
def test_the_audit_names_the_defence_that_is_off(riffle, options, properties):
    result, verdicts = run_audit(riffle, *(word for it in options for word in ("--boot", it)))
    assert result.status == 1
    assert failed(verdicts) == properties, result
    assert all(name in result.errors for name in properties)
    assert (verdicts["heap_bounds"] == "off") == ("heap=plain" in options)


def test_only_roots_hold_the_entry_by_which_the_audit_finds_them():
    """A copy among the kernel's data would end a page, and pass for a root, in one boot of 512."""
    with time_limit(TIMEOUT_SECONDS), booted(SMALL) as (machine, qmp):
        seen = Observation(machine, qmp)
    entry = seen.memory.read(seen.running_root + LAST_ENTRY, WORD.size)
    assert {place % PAGE for place in seen.memory.find(entry)} == {LAST_ENTRY}


def test_the_audit_sees_an_address_that_only_the_kernels_root_maps(buggy_image):
    configuration = replace(SMALL, boot_image=buggy_image, boot_options=["rerand=off"])
    with time_limit(TIMEOUT_SECONDS), booted(configuration) as (machine, qmp):
        transfer.put(machine.channel, BUILD / "programs" / "exploit", "/root/exploit")
        run(machine, "./exploit entry-area")
        holds, detail = checks.entry_contents(Observation(machine, qmp))
    assert not holds
    assert "hold 0 kernel addresses under user roots, and 1 under the kernel's" in detail


def test_a_storm_of_nmis_harms_and_reveals_nothing():
    with time_limit(3 * TIMEOUT_SECONDS), booted(SMALL) as (machine, qmp):
        channel = machine.channel
        transfer.put(channel, BUILD / "programs" / "busy_calls", "/root/busy_calls")
        channel.send(Frame.EXECUTE, strings(b"./busy_calls & read -r _; kill $!; wait $!"))
        for _ in range(2):
            channel.receive(Frame.OUTPUT, Frame.WANT_INPUT)
        for _ in range(NMIS):
            qmp.execute("inject-nmi")
        channel.send(Frame.INPUT, b"")
        assert number_in(channel.receive(Frame.EXITED)[1]) == 0

        seen = Observation(machine, qmp)
        counter = seen.memory.registers["GDT"] + NMI_COUNT_FROM_GDT
        page = next(it for it in seen.kernel_pages if 0 <= counter - it.address < 4096)
        assert seen.memory.word(page.frame + counter - page.address) > 0
        assert [it for it in examine(machine, qmp, SMALL) if it.verdict == "fail"] == []


def test_an_nmi_in_user_mode_leaves_no_address_behind():
    with time_limit(TIMEOUT_SECONDS), booted(SMALL) as (machine, qmp):
        seen = Observation(machine, qmp)
        channel = machine.channel
        channel.send(Frame.EXECUTE, strings(b"while :; do :; done & read -r _; kill $!"))
        channel.receive(Frame.WANT_INPUT)
        with stopped_where(qmp, "CPL", USER_RING):
            qmp.execute("inject-nmi")
        channel.send(Frame.INPUT, b"")
        channel.receive(Frame.EXITED)
        after = memory_after(machine, qmp, "true")
    start = seen.memory.registers["GDT"]
    frames = {it.address: it.frame for it in seen.supervisor_pages_in_user_mode}
    assert after.word(frames[start + PAGE] + NMI_COUNT_FROM_GDT - PAGE) == 1
    assert not any(after.read(frames[start + 2 * PAGE] + NMI_FRAME.start, len(NMI_FRAME)))


def test_timing_does_no_better_than_chance():
    """Chance puts the real slot among the first four guesses in three boots once in 30,000 runs."""
    ranks = []
    for _ in range(3):
        with time_limit(TIMEOUT_SECONDS), booted(SMALL) as (machine, qmp):
            probes = timing.attack(machine, Observation(machine, qmp), rounds=20)
        ranks.append([it.rank(times) for it in probes for times in (it.faults, it.prefetches)])
    print(ranks)
    assert all(max(of_one_attack) > 4 for of_one_attack in zip(*ranks, strict=True))


def test_a_search_of_memory_skips_zeros_and_misses_nothing():
    pattern, start = b"\0\0\7\0\0", 1 << 32
    places = [0, 3 * CHUNK - 2, 6 * CHUNK - 3, 7 * CHUNK + 9, 12 * CHUNK - len(pattern)]
    bank = bytearray(12 * CHUNK)
    for place in places:
        bank[place + 2] = 7
    memory = Snapshot.__new__(Snapshot)
    memory._banks = [(start, bytes(bank))]
    assert list(memory.find(pattern)) == [start + place for place in places]
    assert start + 10 * CHUNK in memory.find(bytes(WORD.size))

"""Code can be run but not read: in the kernel, a component and a program, in every layout."""

import json
import subprocess
from pathlib import Path

import pytest

from harness.processes import RIFFLE
from riffle.paths import BUILD

SEGFAULT = 128 + 11
# What each way comes to while the defence is on.
COMPONENT_WAYS = {
    "code": "crashed",
    "metadata": "crashed",
    "copy": "refused",
    "inspection": "refused",
}
FATAL_WAYS = ("code", "entry", "tables", "index", "open", "xrstor")
REFUSED_WAYS = ("write", "mprotect", "fork")
KERNEL_WAYS = {"kernel-code": "read_kernel_code", "code-alias": "read_through_direct_map"}


@pytest.fixture(scope="module")
def peek(tmp_path_factory):
    program = tmp_path_factory.mktemp("peek") / "peek"
    source = Path(__file__).with_name("peek.cpp")
    subprocess.run([RIFFLE, "c++", "--asr", "-O1", source, "-o", program], check=True)
    return program


def start_peeker(guest):
    guest.put(BUILD / "test/migrate/peeker.component", "peeker.component")
    guest.check("service stop peeker; service start ./peeker.component")
    return guest.program("ask_peeker")


@pytest.mark.parametrize("xom", ["on", "off"])
@pytest.mark.parametrize("move", [":", "rerand peeker >/dev/null"], ids=["fresh", "moved"])
def test_a_component(guest_with, xom, move):
    guest = guest_with("rerand=off", f"xom={xom}")
    ask = start_peeker(guest)
    for way, stopped in COMPONENT_WAYS.items():
        answer = guest.check(f"service restart peeker && {move} && {ask} {way}")
        assert answer.strip() == (stopped if xom == "on" else "read"), way
        guest.check("until service list peeker | grep -q running; do sleep 0.05; done")
    report = "peeker crashed: it touched memory in a forbidden way"
    assert (report in guest.log) == (xom == "on")


@pytest.mark.parametrize("xom", ["on", "off"])
def test_a_successor_cannot_read_the_old_instances_code(guest_with, xom):
    guest = guest_with("rerand=off", f"xom={xom}")
    result = guest.run(f"{start_peeker(guest)} view && rerand peeker")
    assert result.status == (1 if xom == "on" else 0), result
    assert ("the new instance crashed in peek" in result.errors) == (xom == "on")


def test_whoever_changes_its_keys_is_stopped_before_it_can_tell_anybody(guest_with, peek):
    guest = guest_with("rerand=off", "xom=on")
    assert guest.check(f"{start_peeker(guest)} keys") == "crashed\n"
    guest.check("until dmesg | grep -q 'it changed its protection keys'; do sleep 0.05; done")
    guest.put(peek, "peek")
    result = guest.run("./peek wrpkru")
    assert (result.status, result.output) == (SEGFAULT, "")
    assert guest.run("./peek code").status == SEGFAULT


@pytest.mark.parametrize("moved", ["", "moved"])
def test_a_program(guest_with, peek, moved):
    guest = guest_with("rerand=off", "xom=on")
    guest.put(peek, "peek")
    for way in FATAL_WAYS:
        result = guest.run(f"./peek {way} {moved}")
        assert (result.status, result.output) == (SEGFAULT, ""), way
        assert ("protected-access" if way in ("tables", "index") else "code-read") in result.errors
        assert "peek" in result.errors.split("#0")[1].splitlines()[0]
        assert " main" in result.errors
    for way in REFUSED_WAYS:
        assert guest.check(f"./peek {way} {moved}") == "refused\n", way


@pytest.mark.parametrize("moved", ["", "moved"])
def test_a_program_without_the_defence(guest_with, peek, moved):
    guest = guest_with("rerand=off", "xom=off")
    guest.put(peek, "peek")
    for way in FATAL_WAYS + REFUSED_WAYS:
        assert guest.check(f"./peek {way} {moved}") == "read\n", way


@pytest.mark.parametrize("way", KERNEL_WAYS)
@pytest.mark.parametrize("move", [":", "rerand kernel vfs"], ids=["fresh", "moved"])
def test_the_kernel(boot, buggy_image, way, move):
    guest = boot("rerand=off", boot_image=buggy_image)
    program = guest.program("exploit")
    guest.check(move)
    with pytest.raises(pytest.fail.Exception, match="panicked"):
        guest.run(f"{program} {way}")
    assert "panic: stray memory access in the kernel" in guest.log
    assert f"#0 {KERNEL_WAYS[way]}" in guest.log


def test_the_kernel_without_the_defence(boot, buggy_image):
    guest = boot("rerand=off", "xom=off", boot_image=buggy_image)
    program = guest.program("exploit")
    for move in (":", "rerand kernel vfs"):
        guest.check(move)
        assert [guest.check(f"{program} {way}") for way in KERNEL_WAYS] == ["read\n"] * 2


@pytest.mark.parametrize("xom", ["on", "off"])
def test_hardening_tells(guest_with, xom):
    report = json.loads(guest_with("rerand=off", f"xom={xom}").check("hardening --json"))
    assert report["xom"] == report["kernel_xom"] == (xom == "on")

"""Random file and process calls give the results and errnos that they give on Linux.

RIFFLE_TEST_SEEDS=100-199 runs those seeds in place of the usual few.
"""

import os

import pytest

from harness.guest import MODEL
from riffle.guest.shares import Share

FIRST, _, LAST = os.environ.get("RIFFLE_TEST_SEEDS", "1-4").partition("-")
SEEDS = range(int(FIRST), int(LAST or FIRST) + 1)
CALLS = 2000
CONTEXT_LINES = 25


def trace(guest, seed, parent, setting=""):
    folder = f"{parent}/random-calls"
    program = guest.program("random_calls")
    command = f"rm -rf {folder}; mkdir {folder}; cd {folder}; exec {program} {seed} {CALLS}"
    return guest.check(setting + command).splitlines()


def compare(expected, found, where):
    assert len(expected) > CALLS
    assert expected[-1] == "end"
    for number, (linux, riffle) in enumerate(zip(expected, found, strict=True)):
        if linux != riffle:
            before = "\n".join(expected[max(0, number - CONTEXT_LINES) : number])
            place = f"{where}, line {number + 1}"
            pytest.fail(f"{before}\n--- {place}\nLinux:  {linux}\nRiffle: {riffle}", False)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_disk_and_tmpfs_answer_as_linux_does(guest_with, seed):
    expected = trace(guest_with(os="linux"), seed, "/tmp")
    for parent in ("/var/tmp", "/tmp"):
        compare(expected, trace(guest_with(), seed, parent), f"seed {seed}, in {parent}")


@pytest.mark.skipif(os.geteuid() != 0, reason="the host must let root ignore the files' modes")
@pytest.mark.skipif(MODEL != "riffle", reason="a stock QEMU makes no FIFO")
def test_a_share_answers_as_linux_does(guest_with, boot, tmp_path):
    guest = boot(shares=[Share(tmp_path, "/shared", writable=True)])
    for seed in SEEDS:
        expected = trace(guest_with(os="linux"), seed, "/tmp", "export ONE_OWNER=1; ")
        compare(expected, trace(guest, seed, "/shared", "export ONE_OWNER=1; "), f"seed {seed}")

"""Random file and process calls give the results and errnos that they give on Linux.

RIFFLE_TEST_SEEDS=100-199 runs those seeds in place of the usual few.
"""

import os

import pytest

FIRST, _, LAST = os.environ.get("RIFFLE_TEST_SEEDS", "1-4").partition("-")
CALLS = 2000
CONTEXT_LINES = 25


def trace(guest, seed, parent):
    folder = f"{parent}/random-calls"
    program = guest.program("random_calls")
    command = f"rm -rf {folder}; mkdir {folder}; cd {folder}; exec {program} {seed} {CALLS}"
    return guest.check(command).splitlines()


@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_the_disk_and_tmpfs_answer_as_linux_does(guest_with, seed):
    expected = trace(guest_with(os="linux"), seed, "/tmp")
    assert len(expected) > CALLS
    assert expected[-1] == "end"
    for parent in ("/var/tmp", "/tmp"):
        found = trace(guest_with(), seed, parent)
        for number, (linux, riffle) in enumerate(zip(expected, found, strict=True)):
            if linux != riffle:
                before = "\n".join(expected[max(0, number - CONTEXT_LINES) : number])
                where = f"seed {seed}, in {parent}, line {number + 1}"
                pytest.fail(f"{before}\n--- {where}\nLinux:  {linux}\nRiffle: {riffle}", False)

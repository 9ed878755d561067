"""Runs each test of the hogs' programs on a small machine that moves its components often."""

from pathlib import Path

import pytest

from harness.c_tests import TEST_NAME

SMALL, LARGE = 256 << 20, 1 << 30
CASES = [
    (program, name)
    for program in ("memory_hogs", "other_hogs")
    for name in TEST_NAME.findall(Path(__file__).with_name(f"{program}.c").read_text())
]


@pytest.mark.parametrize(("program", "name"), CASES)
def test_limit(guest_with, program, name):
    guest = guest_with("rerand=20ms", memory=LARGE if "thousand" in name else SMALL)
    assert f"passed: {name}\n" in guest.check(f"exec {guest.program(program)} {name}")

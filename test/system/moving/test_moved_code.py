"""A program gives the same results, however it holds addresses of its code when that moves."""

from pathlib import Path

import pytest

from harness.c_tests import TEST_NAME

BUILDS = [("moved.c", "-O2"), ("moved.c", "-O0"), ("thrown.cpp", "-O2")]
BUILDS += [("moved.c", "--cfi"), ("thrown.cpp", "--cfi")]
CASES = [
    pytest.param(source, level, name, id=f"{name}{level}")
    for source, level in BUILDS
    for name in TEST_NAME.findall(Path(__file__).with_name(source).read_text())
]


@pytest.mark.parametrize(("source", "level", "name"), CASES)
def test_it_survives(movable, guest_with, source, level, name):
    guest = guest_with("rerand=off", "inspect=on")
    guest.put(movable(source, level), "program")
    guest.check(f"./program {name}")

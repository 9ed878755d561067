"""What the C tests of local sockets expect is what Linux does."""

from pathlib import Path

import pytest

from harness.c_tests import TEST_NAME

PROGRAMS = [
    "test_local_streams",
    "test_local_datagrams",
    "test_local_names",
    "test_local_passing",
    "test_io_signals",
]


@pytest.mark.parametrize("program", PROGRAMS)
def test_linux_passes_the_same_checks(guest_with, program):
    linux = guest_with(os="linux")
    source = Path(__file__).with_name(f"{program}.c").read_text()
    names = TEST_NAME.findall(source.partition("#ifdef __riffle__")[0])
    assert names
    path = linux.program(program)
    for name in names:
        assert linux.check(f"mkdir {name} && cd {name} && {path} {name}") == f"passed: {name}\n"

"""The C tests of local sockets in other places: on Linux, and on a folder of the host's."""

from pathlib import Path

import pytest

from harness.c_tests import TEST_NAME
from harness.guest import MODEL
from riffle.guest.shares import Share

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


@pytest.mark.skipif(MODEL != "riffle", reason="a stock QEMU makes no socket's name")
def test_a_name_may_be_on_a_share(boot, tmp_path):
    guest = boot(shares=[Share(tmp_path, "/shared", writable=True)])
    name = "a_name_is_a_file_like_any_other"
    output = guest.check(f"cd /shared && {guest.program('test_local_names')} {name}")
    assert output == f"passed: {name}\n"

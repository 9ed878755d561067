"""The fixtures of the system tests. docs/testing.md shows how to use them."""

import subprocess

import pytest

from harness.c_tests import CTestFile
from harness.guest import TIMEOUT_SECONDS, Guest, Result
from harness.processes import RIFFLE


def pytest_collect_file(parent, file_path):
    if file_path.match("test_*.c"):
        return CTestFile.from_parent(parent, path=file_path)
    return None


@pytest.fixture(scope="session")
def shared_guests():
    guests = {}
    yield guests
    for guest in guests.values():
        guest.power_off()


@pytest.fixture(scope="module", autouse=True)
def power_off_special_guests(shared_guests):
    """Even an idle guest takes CPU time, so only the default one outlives a file's tests."""
    yield
    for key, guest in shared_guests.items():
        if any(key):
            guest.power_off()


@pytest.fixture
def guest_with(shared_guests):
    """guest_with("heap=pages"): the guest shared by all tests that want those boot options."""

    def find(*boot_options, **settings):
        key = (frozenset(boot_options), frozenset(settings.items()))
        guest = shared_guests.setdefault(key, Guest(*boot_options, **settings))
        guest.use_fresh_folder()
        return guest

    return find


@pytest.fixture
def guest(guest_with):
    """The shared guest with the default options, in a fresh folder."""
    return guest_with()


@pytest.fixture
def boot():
    """boot("inspect=on", disk=path): a guest of this test's own, which it may harm."""
    guests = []

    def start(*boot_options, **settings):
        guests.append(Guest(*boot_options, **settings))
        return guests[-1]

    yield start
    for guest in guests:
        guest.kill()


@pytest.fixture
def riffle(tmp_path):
    """riffle("run", "--exec", "true"): runs tools/riffle in tmp_path, as a user would."""

    def run(*arguments, stdin=b"", timeout=TIMEOUT_SECONDS, **options):
        command = [RIFFLE, *map(str, arguments)]
        options = {"cwd": tmp_path, "input": stdin, "timeout": timeout, **options}
        process = subprocess.run(command, capture_output=True, check=False, **options)
        return Result(process.returncode, process.stdout, process.stderr)

    return run

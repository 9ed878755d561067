"""One device that the attestation tests share, and the verifier as a function."""

import subprocess
from contextlib import closing

import pytest

from harness.guest import TIMEOUT_SECONDS, Guest, Result
from harness.processes import RIFFLE
from riffle.attest import command, keys, rig
from riffle.errors import RiffleError
from riffle.paths import BUILD, ROOT

MEMORY_BYTES = 256 << 20


@pytest.fixture(scope="session")
def pump(tmp_path_factory):
    program = tmp_path_factory.mktemp("pump") / "pump"
    sources = [ROOT / "docs/pump" / name for name in ("pump.c", "attacker.c")]
    subprocess.run([RIFFLE, "cc", "-O1", *sources, "-o", program], check=True)
    return program


@pytest.fixture(scope="session")
def boot_device(pump):
    def start(*boot_options, programs=(), **settings):
        configuration = Guest(*boot_options, memory=MEMORY_BYTES, **settings).configuration
        helpers = [BUILD / "programs" / name for name in ("marker", "paths", "free_memory")]
        return rig.booted(configuration, [pump, *helpers, *programs], TIMEOUT_SECONDS)

    return start


@pytest.fixture(scope="module")
def device(boot_device):
    with boot_device("inspect=on") as booted:
        yield booted


@pytest.fixture
def link(device):
    with closing(device.link()) as link:
        yield link


@pytest.fixture
def attest(capsys):
    """attest(device, "memory", "vfs"): `riffle attest` without the cost of a process."""

    def run(device, *words, key=None, address=None):
        place = "{}:{}".format(*(address or device.address))
        options = ["--connect", place, "--key", key or device.key.path]
        if "--timeout" not in words:
            options += ["--timeout", TIMEOUT_SECONDS]
        capsys.readouterr()
        try:
            status, complaint = command.main([*map(str, (*words, *options))]), ""
        except RiffleError as error:
            status, complaint = error.status, str(error)
        printed = capsys.readouterr()
        return Result(status, printed.out.encode(), (printed.err + complaint).encode())

    return run


@pytest.fixture
def path(device, attest, tmp_path):
    """path("record", program, "5", ...) runs that action with that input, and a verifier's key."""
    keys.authorize(device.key, tmp_path / "verifier")

    def run(action, program, given, *options, **settings):
        (tmp_path / "input").write_text(f"{given}\n")
        files = ("--input", tmp_path / "input", "--reference", tmp_path / "reference")
        settings = {"key": tmp_path / "verifier", **settings}
        return attest(device, "path", action, program, *files, *options, **settings)

    return run

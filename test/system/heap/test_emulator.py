"""Boots test/emulator, which checks PCID, the bounds-MMU and string instructions from ring 0."""

import subprocess

from harness.guest import TIMEOUT_SECONDS
from riffle.building.build import build
from riffle.guest.machine import emulator_command
from riffle.paths import BUILD


def test_privileged_behaviour():
    build("emulator_test")
    options = (
        "-nodefaults -no-reboot -display none -serial stdio -device isa-debug-exit,iobase=0xf4"
    )
    image = BUILD / "test" / "emulator" / "emulator_test"
    output = subprocess.run(
        [*emulator_command("riffle"), *options.split(), "-kernel", image],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
        check=False,
    ).stdout
    assert output.startswith("ok ")
    assert [line for line in output.splitlines() if not line.startswith("ok ")] == ["finished"]

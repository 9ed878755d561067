"""Terminals and device nodes: beside Linux, at their limits, on a disk, and in the release."""

import re
import subprocess
from pathlib import Path

import pytest

from harness.disks import assert_clean, e2fsprogs, new_root_disk

PORTABLE = ["test_pseudo_terminals", "test_terminal_sessions", "test_device_nodes", "test_chroot"]


@pytest.mark.parametrize("name", PORTABLE)
def test_linux_meets_the_same_expectations(guest_with, name):
    linux = guest_with(os="linux")
    source = Path(__file__).with_name(f"{name}.c").read_text()
    program = linux.program(name)
    for test in re.findall(r"^TEST\((\w+)\)", source, re.MULTILINE):
        linux.check(f"mkdir {test}; cd {test}; {program} {test}")


def test_terminals_stand_limits_moves_and_a_crash(boot):
    guest = boot("inspect=on")
    guest.check(guest.program("strain_terminals"))


def test_nodes_are_stored_as_linux_stores_them(boot, tmp_path):
    disk = new_root_disk(tmp_path)
    guest = boot(disk=disk)
    guest.check("mknod /zero c 1 5; mknod /large b 300 70000; mknod /gone c 1 3; rm /gone")
    guest.power_off()
    assert_clean(disk)
    assert b"Device major/minor number: 01:05" in e2fsprogs("debugfs", "-R", "stat /zero", disk)
    assert b"(New-style) Device major/minor number: 300:70000" in e2fsprogs(
        "debugfs", "-R", "stat /large", disk
    )
    assert boot(disk=disk).check("head -c 2 /zero; stat -c %t:%T /large") == "\0\0" + "12c:11170\n"


@pytest.mark.parametrize(
    ("name", "capability"),
    [("xterm-256color", "colors#256"), ("xterm", "kbs=^?"), ("tmux", "Ms="), ("vt100-am", "am,")],
)
def test_curses_can_read_the_terminal_descriptions(guest, tmp_path, name, capability):
    (tmp_path / name[0]).mkdir()
    guest.check(f"cat /usr/share/terminfo/{name[0]}/{name} >entry")
    guest.get("entry", tmp_path / name[0] / name)
    command = ["infocmp", "-x", "-A", tmp_path, name]
    entry = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert capability in entry.replace("0x100", "256")

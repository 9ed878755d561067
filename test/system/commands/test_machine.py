"""The machine around a run: its terminal, its disk, its monitor and its end."""

import fcntl
import json
import os
import pty
import re
import select
import signal
import socket
import struct
import termios
from pathlib import Path

from harness.guest import TIMEOUT_SECONDS
from harness.processes import started
from riffle.guest.system_log import SystemLog
from riffle.host import find_tool, run_quietly

PROMPT = rb"riffle:/root# $"


def expect(terminal, pattern):
    seen = b""
    while not re.search(pattern, seen):
        ready = select.select([terminal], [], [], TIMEOUT_SECONDS / 2)[0]
        assert ready, f"no {pattern} in {seen}"
        seen += os.read(terminal, 4096)
    return seen


def test_shell_on_a_terminal(tmp_path):
    terminal, device = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 31, 97, 0, 0))
    settings = termios.tcgetattr(device)
    with started("run", "--get", f"note:{tmp_path}", stdin=device, stdout=device) as process:
        expect(terminal, PROMPT)
        os.write(terminal, b"echo $((6 * 7)) | tee note; stty size\r")
        expect(terminal, rb"\n42\s+31 97\s+" + PROMPT)
        os.write(terminal, b"sh -c 'echo sleep$0; exec sleep 1000' ing\r")
        expect(terminal, rb"sleeping\s")
        os.write(terminal, b"\x03")
        expect(terminal, PROMPT)
        os.write(terminal, b"exit\r")
        expect(terminal, rb"(?s)Welcome.*" + PROMPT)
        os.write(terminal, b"poweroff\r")
        assert process.wait() == 0
    assert (tmp_path / "note").read_text() == "42\n"
    assert termios.tcgetattr(device) == settings
    assert os.get_blocking(device)


def test_the_emulator_dies_with_riffle():
    with started("run", "--exec", "echo up; sleep 1000") as process:
        assert process.stdout.readline() == b"up\n"
        emulator = int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())
        handle = os.pidfd_open(emulator)
        process.send_signal(signal.SIGKILL)
        assert select.select([handle], [], [])[0] == [handle]


def test_runs_at_once_have_their_own_throwaway_disks(riffle):
    with started("run", "--exec", "touch mark; sync; echo up; read line; ls") as first:
        assert first.stdout.readline() == b"up\n"
        second = riffle("run", "--exec", "ls; echo end")
        assert (second.status, second.output) == (0, "end\n")
        assert first.communicate(b"\n")[0] == b"mark\n"


def test_a_disk_keeps_changes_even_when_the_run_is_stopped(riffle, tmp_path):
    disk = tmp_path / "my,disk"
    assert riffle("disk", disk, "--size", "64M").status == 0
    with started("run", "--disk", disk, "--exec", "echo kept >file; echo up; sleep 1000") as first:
        assert first.stdout.readline() == b"up\n"
        second = riffle("run", "--disk", disk, "--exec", "true")
        assert second.status == 2
        assert "another run" in second.errors
        first.terminate()
        assert first.wait() == 128 + signal.SIGTERM
    run_quietly(find_tool("e2fsck", "e2fsprogs"), "-fn", disk)
    assert riffle("disk", disk).status == 2
    assert riffle("run", "--disk", disk, "--exec", "cat file").output == "kept\n"


def test_monitor_sees_the_memory_asked_for(tmp_path):
    arguments = ("--qmp", "qmp", "--memory", "256M", "--exec", "echo up; sleep 1000")
    with started("run", *arguments, cwd=tmp_path) as process, socket.socket(socket.AF_UNIX) as qmp:
        assert process.stdout.readline() == b"up\n"
        qmp.connect(str(tmp_path / "qmp"))
        replies = map(json.loads, qmp.makefile())
        for command in ("qmp_capabilities", "query-memory-size-summary"):
            qmp.sendall(json.dumps({"execute": command}).encode())
            answer = next(reply["return"] for reply in replies if "return" in reply)
        assert answer["base-memory"] == 256 << 20
        qmp.sendall(b'{"execute": "quit"}')
        assert process.wait() == 125


def test_the_log_is_up_to_date_however_late_its_thread_runs(boot, monkeypatch):
    monkeypatch.setattr(SystemLog, "_follow", lambda _self: None)
    guest = boot("rerand=off")
    guest.check("true")
    assert "rm: started" in guest.log

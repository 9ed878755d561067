"""--exec: a guest command's streams and status are those of tools/riffle itself."""

import os
import random
import signal
import subprocess

import pytest

from harness.guest import TIMEOUT_SECONDS
from harness.processes import RIFFLE, started

# Many times the size of a frame, of a pipe and of the socket's buffer.
NOISE = random.Random(1).randbytes(1 << 20)


def test_streams_are_binary_clean_and_apart(riffle):
    result = riffle("run", "--exec", "tee copy; cat copy >&2; exit 7", stdin=NOISE)
    assert (result.status, result.stdout, result.stderr) == (7, NOISE, NOISE)


def test_command_runs_as_root_in_its_home_and_nothing_else_is_printed(riffle):
    result = riffle("run", "--exec", 'echo "$(id -u) $(pwd) $HOME"')
    assert (result.status, result.stdout, result.stderr) == (0, b"0 /root /root\n", b"")


def test_input_left_open_does_not_hold_the_run():
    with started("run", "--exec", "read line; echo got $line") as process:
        process.stdin.write(b"this\n")
        process.stdin.flush()
        assert process.wait(TIMEOUT_SECONDS) == 0
        assert process.stdout.read() == b"got this\n"


def test_output_comes_before_the_end_and_a_closed_reader_gives_sigpipe():
    with started("run", "--exec", "echo ready; read line; while :; do echo $line; done") as process:
        assert process.stdout.readline() == b"ready\n"
        process.stdout.close()
        process.stdin.write(b"go\n")
        process.stdin.flush()
        assert process.wait(TIMEOUT_SECONDS) == 128 + signal.SIGPIPE


def test_closed_standard_input_reads_as_empty():
    command = [RIFFLE, "run", "--exec", "wc -c"]
    output = subprocess.check_output(
        command, preexec_fn=lambda: os.close(0), timeout=TIMEOUT_SECONDS
    )
    assert output.split() == [b"0"]


def test_time_limit_stops_a_busy_guest(riffle):
    result = riffle("run", "--timeout", "1.5", "--exec", "while :; do :; done")
    assert (result.status, result.errors) == (124, "riffle: stopped the guest after 1.5 s\n")


def test_panic_goes_to_standard_error_with_its_backtrace(riffle, tmp_path):
    command = "service crash vm; sleep 100"
    result = riffle("run", "--boot", "inspect=on", "--log", "log", "--exec", command)
    assert (result.status, result.stdout) == (125, b"")
    lines = result.errors.splitlines()
    assert lines[0].startswith("panic: ")
    assert "vm" in lines[0]
    assert lines[-1] == "riffle: the system panicked"
    assert len(lines) > 2
    assert lines[0] in (tmp_path / "log").read_text()


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("true", 0),
        ("", 0),
        ("exit 255", 255),
        ("no-such-command", 127),
        ("kill -KILL $$", 128 + signal.SIGKILL),
        ("kill -PIPE $$", 128 + signal.SIGPIPE),
    ],
)
def test_status(guest, command, status):
    assert guest.run(command).status == status


def test_unread_input_blocks_no_output(guest):
    result = guest.run("head -c 300000 /dev/zero", stdin=NOISE)
    assert (result.status, result.stdout) == (0, bytes(300000))
    assert guest.check("cat", stdin=b"none of that") == "none of that"


def test_command_inherits_only_its_three_streams(guest):
    probe = "for n in 3 4 5 6 7 8 9; do (true >&$n) 2>/dev/null && echo $n; done; true"
    assert guest.check(probe) == ""


def test_what_a_command_leaves_running_is_stopped_and_reaped(guest):
    stubborn = guest.check("trap '' TERM; sleep 1000 & echo $!")
    assert guest.run(f"kill -0 {stubborn}").status == 1


def test_orphans_are_reaped_while_the_command_runs(guest):
    guest.check("orphan=$(true & echo $!); while kill -0 $orphan 2>/dev/null; do :; done")

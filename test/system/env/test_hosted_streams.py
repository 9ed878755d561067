"""A guest program under `riffle env` can't be told from the host's by its streams or its end."""

import os
import pty
import random
import signal
import socket
import subprocess
import termios

import pytest

from harness.guest import TIMEOUT_SECONDS
from riffle.guest.machine import time_limit

SCRIPTS = {
    "closed": (
        "calls describe 0 describe 1 write 2 x describe 5 <&- >&- 2>&-",
        "EBADF EBADF EBADF EBADF",
    ),
    "higher": ("echo abc >in; calls read 7 2 write 4 xy 7<in 4>out; cat out", "[ab] 2 xy"),
    "order": ("calls write 1 a write 2 b write 1 c >out 2>&1 9>&-; cat out", "abc"),
    "offset": (
        "printf abcdefgh >in; { calls read 0 2; calls describe 0 seek 0 1 pread 0 2 6; cat; } <in",
        "[ab] - r 8 3 [gh] defgh",
    ),
    "append": ("printf ab >out; calls write 1 cd describe 1 >>out; cat out", "2 - wa 4 abcd"),
    "truncate": ("printf abcd >f; calls truncate 3 2 sync 3 write 3 x 3<>f; cat f", "0 0 1 xb"),
    "removed": ("printf abc >f; { rm f; calls describe 0 read 0 9; } <f", "- r 3 [abc]"),
    "wrong_way": (": >f; calls write 0 x read 1 1 <f >>f", "EBADF EBADF"),
    "whole_read": ("head -c 200000 /dev/zero >f; calls fill 0 fill 0 <f", "200000 0"),
    "many_writers": (
        "{ for n in 1 2 3 4; do calls write 1 x write 1 x 9>&- & printf y; done; wait; } >out\n"
        "wc -c <out",
        "12",
    ),
    "unread_pipe": (
        "printf abcdef | { calls describe 0 seek 0 0; calls read 0 2; calls read 0 1; cat; }",
        "p r 0 ESPIPE [ab] [c] def",
    ),
    "loop": ("printf '1\\n2\\n' | while read -r n; do calls; echo $n; done", "1 2"),
    "pipeline": ("printf abc | calls copy | calls copy | calls read 0 9", "[abc]"),
    "devices": (
        "calls describe 0 read 0 1 write 1 x fill 3 </dev/null >/dev/full 3</dev/zero",
        "c r 0 [] ENOSPC 300000",
    ),
    "folder": ("calls describe 0 read 0 1 <.", "d r 0 EISDIR"),
    "pipe_by_name": ("printf abc | calls open /dev/stdin", "[abc]"),
    "file_by_name": ("printf abc >f; calls open /dev/stdin <f", "[abc]"),
    "nonblocking": ("mkfifo p; calls nonblocking 0 read 0 1 poll 0 0 <>p", "EAGAIN ready"),
    "fifo_from_host": ("mkfifo p; printf abc >p & calls open p", "[abc]"),
    "fifo_to_host": ("mkfifo p; calls shell 'echo abc >p' 9>&- & cat p; wait", "abc"),
    "fifo_between": ("mkfifo p; calls shell 'echo abc >p' 9>&- & calls open p; wait", "[abc ]"),
    "fifo_given_up": ("mkfifo p; calls catch 14 tick 50000 open p tick 0", "0 EINTR"),
    "status": ("calls exit 42; echo $?; calls exit 139; echo $?", "42 139"),
    "file_size": ("ulimit -f 0; trap '' XFSZ; calls write 1 x >out", "EFBIG"),
    "inherited": ("umask 027; ulimit -Sn 99; export A='b c'; calls inherited A", "27 99 b c"),
    "long_words": (
        "w=$(printf %0100000d 0); calls length $w length '' length $w",
        "100000 0 100000",
    ),
    "ignored": ("trap '' USR1; calls signal 10 signal 12 signal 13", "ignored default default"),
    "files": ("printf abc >in; calls open in create out; ls", "[abc] 0 in out"),
    "temporary": ('f=$(mktemp); printf abc >"$f"; calls open "$f"; rm "$f"', "[abc]"),
    "children": ("printf abc | calls shell 'cat; echo def >&2' 2>&1", "abcdef 0"),
}


@pytest.fixture(autouse=True)
def no_hang():
    with time_limit(TIMEOUT_SECONDS):
        yield


@pytest.mark.parametrize("name", SCRIPTS)
def test_script(either, name):
    script, expected = SCRIPTS[name]
    assert " ".join(either.check(script).split()) == expected


@pytest.mark.parametrize("words", [["copy"], ["catch", 14, "tick", 2000, "persist"]])
def test_no_byte_is_lost_or_repeated(either, words):
    data = random.Random(1).randbytes(2_000_000)
    with either.start(*words, stdout=subprocess.PIPE) as process:
        assert process.communicate(data)[0] == data


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGKILL, signal.SIGABRT, signal.SIGINT])
def test_it_dies_of_the_same_signal(either, number):
    def ordinary():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with either.start("raise", int(number), preexec_fn=ordinary) as process:
        assert process.wait() == -number


def test_a_reader_that_has_gone(either):
    reader, writer = os.pipe()
    os.close(reader)
    with either.start("write", 1, "x", stdout=writer) as process:
        assert process.wait() == -signal.SIGPIPE
    with either.start("catch", 13, "write", 1, "x", stdout=writer) as process:
        assert process.communicate()[1] == b"0\nEPIPE\n"
    os.close(writer)


def test_signals_reach_it_and_blocked_ones_wait(either):
    def block():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    command = ["bash", "-c", 'exec "$CALLS" signal 10 read 0 1 read 0 1 9>&1']
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    settings = {"cwd": either.folder, "env": either.variables, "preexec_fn": block}
    with subprocess.Popen(command, **pipes, **settings) as process:
        assert process.stdout.readline() == b"default blocked\n"
        process.send_signal(signal.SIGUSR1)
        process.stdin.write(b"x")
        assert process.stdout.readline() == b"[x]\n"
        process.terminate()
        assert process.wait() == -signal.SIGTERM


def test_it_stops_and_continues(either):
    with either.start("length", "", "read", 0, 1, process_group=0) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGTSTP)
        assert os.WSTOPSIG(os.waitpid(process.pid, os.WUNTRACED)[1]) == signal.SIGTSTP
        process.send_signal(signal.SIGCONT)
        assert process.communicate(b"x")[1] == b"[x]\n"


def test_poll_waits_for_input_and_its_end(either):
    with either.start("poll", 0, 0, "poll", 0, -1, "read", 0, 9, "poll", 0, -1) as process:
        assert process.stderr.readline() == b"ready\n"
        process.stdin.write(b"x")
        assert [process.stderr.readline() for _ in range(2)] == [b"ready in\n", b"[x]\n"]
        assert process.communicate()[1] == b"ready hup\n"


def test_closing_is_seen_while_it_runs(either):
    with either.start("close", 1, "read", 0, 1, stdout=subprocess.PIPE) as process:
        assert process.stdout.read() == b""
        assert process.poll() is None


def test_a_child_that_it_leaves_keeps_the_streams(either):
    with either.start("leave", "read", 0, 1) as process:
        assert process.wait() == 0
        process.stdin.write(b"x")
        assert process.stderr.read() == b"[x]\n"


def test_a_socket(either):
    ours, theirs = socket.socketpair()
    with ours, theirs, either.start("copy", stdin=theirs, stdout=theirs):
        ours.sendall(b"x")
        assert ours.recv(9) == b"x"
        ours.shutdown(socket.SHUT_WR)


def test_a_terminal(either):
    master, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 91))
    words = ["describe", 0, "raw", 0, "read", 0, 9, "raw", 1, "read", 0, 9]
    with either.start(*words, stdin=terminal) as process:
        assert b"".join(process.stderr.readline() for _ in range(4)) == b"c rwt 0\n91\n[]\n91\n"
        assert not termios.tcgetattr(terminal)[3] & termios.ICANON
        os.write(master, b"x")
        assert process.stderr.read() == b"[x]\n"
    os.close(master)
    os.close(terminal)


def test_killing_the_runner_kills_the_program(under_env):
    script = "echo $$ >pid; echo >&2; exec sleep 1000"
    with under_env.start("shell", script) as process:
        process.stderr.readline()
        process.kill()
    under_env.check("calls shell 'while kill -0 $(cat pid); do sleep 0.05; done'")


def test_a_stopped_runner_holds_up_no_other(under_env):
    with under_env.start("shell", "echo >&2; yes", stdout=subprocess.PIPE) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGSTOP)
        try:
            assert under_env.check("calls system") == "Riffle\n"
        finally:
            process.kill()


def test_waiting_calls_survive_a_verified_move(under_env):
    with under_env.start("length", "", "read", 0, 9) as process:
        process.stderr.readline()
        assert under_env.check("calls shell 'rerand --verify vfs >/dev/null'") == "0\n"
        assert process.communicate(b"x")[1] == b"[x]\n"

"""tmux, at the console and through the host's ssh."""

import termios

from harness.console import PROMPT, Console
from harness.daemons import all_moving
from harness.loopback import free_ports
from harness.processes import started
from harness.ssh import SshClient, start_dropbear

PREFIX = b"\x02"
# tmux may draw a prompt without its last space.
PANE_PROMPT = rb"riffle:\S+[#$]"


def test_a_session_outlasts_the_ssh_connection_that_made_it(boot_with, tmp_path):
    (port,) = free_ports(1)
    guest = boot_with("dropbear", "tmux", forwards=[(port, 22)])
    client = SshClient(tmp_path, port)
    with guest.shell() as shell, all_moving(shell):
        start_dropbear(shell, client)
        with client.terminal("user@guest") as (console, _):
            console.expect(PANE_PROMPT)
            console.start("tmux")
            console.expect(PANE_PROMPT)
            console.type(b"answer=$((6 * 7)); printf '\\303\\251%s\\n' $answer\r")
            console.expect("é42".encode())

            console.type(PREFIX + b"%")
            shell.wait_until("[ $(su user -c 'tmux list-panes' | wc -l) = 2 ]")
            with all_moving(shell):
                console.type(b"vi note\r")
                shell.wait_until("su user -c 'tmux capture-pane -p' | grep '^~'")
            console.type(b"iwritten in tmux")
            shell.wait_until("su user -c 'tmux capture-pane -p' | grep 'written in tmux'")

        # That ssh was killed, as by a lost connection.
        shell.wait_until("[ -z \"$(su user -c 'tmux list-clients')\" ]")
        with client.terminal("user@guest", "tmux attach") as (console, ssh):
            console.expect(b"written in tmux")
            termios.tcsetwinsize(console.keyboard, (41, 121))
            shell.wait_until("su user -c 'tmux list-windows' | grep 121x40")
            console.type(b"\x1b")
            shell.wait_until("su user -c 'tmux capture-pane -p' | grep '^- note'")
            console.type(b":wq\r")
            shell.wait_until("su user -c 'tmux capture-pane -p' | grep '^riffle:'")
            console.type(b"exit\r")
            shell.wait_until("[ $(su user -c 'tmux list-panes' | wc -l) = 1 ]")
            console.type(b"echo $answer >>note; exit\r")
            console.expect(rb"\[exited\]")
            assert ssh.wait() == 0
        assert shell.check("cat /home/user/note") == "written in tmux\n42\n"


def test_tmux_works_at_the_console(files_of):
    files_of("tmux")  # which builds it, or skips the test
    with started("run", "--with", "tmux", "--boot", "rerand=100ms") as process:
        console = Console(process.stdin.fileno(), process.stdout.fileno())
        console.expect(PROMPT)
        console.start("TERM=xterm tmux")
        console.expect(PANE_PROMPT)
        console.type(b"seq 5000; echo $TERM $(stty size) | tr ' ' ,\r")
        console.expect(b"tmux-256color,23,80")
        console.type(PREFIX + b"d")
        console.expect(rb"\[detached \(from session 0\)\]")
        console.expect(PROMPT)
        assert b"4999\r\n5000\r\n" in console.run("tmux capture-pane -p")
        assert console.run("tmux kill-server; echo $?") == b"0\r\n"
        console.type(b"poweroff\r")
        assert process.wait() == 0

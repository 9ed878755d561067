"""Dropbear, with the host's ssh and scp as its clients."""

import random
import re
import termios

import pytest

from harness.console import PROMPT
from harness.daemons import all_moving
from harness.loopback import free_ports
from harness.placements import is_placed_afresh
from harness.ssh import SshClient, start_dropbear

REFUSED = 255
# Dropbear catches SIGSEGV, so a memory error shows as a line that is none of these.
USUAL_MESSAGE = re.compile(
    r".* dropbear\[\d+\]: (Running in background|Failed loading /etc/dropbear/|Child connection"
    r"|Generated hostkey|(Pubkey|Password) auth succeeded|Bad password attempt"
    r"|Exit .*: (Disconnect received|Exited normally))"
)


@pytest.fixture
def server(boot_with, tmp_path):
    (port,) = free_ports(1)
    guest = boot_with("dropbear", forwards=[(port, 22)])
    client = SshClient(tmp_path, port)
    with guest.shell() as shell:
        start_dropbear(shell, client)
        yield shell, client
        messages = shell.check("cat /var/log/messages").splitlines()
        assert [line for line in messages if not USUAL_MESSAGE.match(line)] == []


def test_keys_and_passwords_admit_their_owners_alone(server):
    shell, client = server
    assert is_placed_afresh(shell, "dropbear")
    assert client.run("ssh", "root@guest", "true", password="x").status == REFUSED
    shell.check("echo first | passwd; echo second | passwd user")
    for name, password, expected in (
        ("root", "first", "0 0 /root\n"),
        ("user", "second", "1000 1000 /home/user\n"),
    ):
        for method in ({}, {"password": password}):
            result = client.run("ssh", f"{name}@guest", "echo $(id -u; id -G; pwd)", **method)
            assert (result.status, result.output, result.errors) == (0, expected, "")
    assert client.run("ssh", "root@guest", "true", password="second").status == REFUSED
    shell.check("rm ~/.ssh/authorized_keys")
    assert client.run("ssh", "root@guest", "true").status == REFUSED

    from_inside = "DROPBEAR_PASSWORD=second dbclient -y -y user@localhost id -un 2>/dev/null"
    assert shell.check(from_inside) == "user\n"


def test_streams_and_files_arrive_whole(server, tmp_path):
    _, client = server
    contents = random.randbytes(300_000)
    result = client.run("ssh", "user@guest", "cat; echo aside >&2; exit 7", stdin=contents)
    assert (result.status, result.stdout, result.errors) == (7, contents, "aside\n")

    sent, returned = tmp_path / "sent", tmp_path / "returned"
    sent.write_bytes(contents)
    for ends in ((sent, "user@guest:copy"), ("root@guest:/home/user/copy", returned)):
        result = client.run("scp", "-O", *ends)
        assert (result.status, result.errors) == (0, "")
    assert returned.read_bytes() == contents


def test_a_login_has_a_terminal_that_lasts_through_moves(server):
    shell, client = server
    with client.terminal("root@guest") as (console, ssh):
        console.expect(PROMPT)
        assert console.run("tty; stty size") == b"/dev/pts/0\r\n30 100\r\n"
        with all_moving(shell):
            console.start("sh -c 'echo asleep; exec sleep 1000'")
            console.expect(b"asleep\r\n")
        console.type(b"\x03")
        console.expect(PROMPT)
        assert console.run("echo $?") == b"130\r\n"

        termios.tcsetwinsize(console.keyboard, (40, 120))
        console.run("until [ \"$(stty size)\" = '40 120' ]; do sleep 0.1; done")
        console.type(b"exit 3\r")
        assert ssh.wait() == 3
    shell.wait_until("[ ! -e /dev/pts/0 ]")

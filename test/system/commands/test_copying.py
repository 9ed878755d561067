"""--put and --get."""

import os
import random
import socket
import stat

import pytest

from riffle import transfer
from riffle.channel import ENTRY, PAYLOAD_LIMIT, Channel, Frame, ProtocolError, strings
from riffle.errors import RiffleError


def describe(top):
    """Return all that a copy must keep."""
    facts = {}
    for path in top.rglob("*"):
        status = path.lstat()
        if path.is_symlink():
            detail = path.readlink()
        else:
            detail = path.is_file() and (path.read_bytes(), int(status.st_mtime))
        facts[path.relative_to(top)] = (status.st_mode, detail)
    return facts


def test_a_tree_survives_the_round_trip(riffle, tmp_path):
    tree = tmp_path / "a: b,c"
    (tree / "deep" / "empty").mkdir(parents=True)
    for size, mode in ((0, 0o400), (1, 0o666), (PAYLOAD_LIMIT, 0o751), (300001, 0o644)):
        file = tree / "deep" / f"{size} bytes"
        file.write_bytes(random.Random(size).randbytes(size))
        file.chmod(mode)
    (tree / os.fsdecode(b"new\nline \xff")).write_text("odd name")
    (tree / "link").symlink_to("deep/nowhere")
    (tree / "deep").chmod(0o750)
    (tmp_path / "script").write_text("#!/bin/sh\necho ran >ran\n")
    (tmp_path / "script").chmod(0o755)

    result = riffle(
        *("run", "--put", f"{tree.name}:/new/parents/tree", "--put", "script:/root"),
        *("--exec", "./script; exit 3", "--get", "/new/parents/tree:back", "--get", "ran:."),
    )
    assert (result.status, result.errors) == (3, "")
    assert describe(tmp_path / "back") == describe(tree)
    assert (tmp_path / "ran").read_text() == "ran\n"


def test_a_failed_get_is_reported_and_the_others_go_on(riffle, tmp_path):
    (tmp_path / "kept").write_text("precious")
    gets = ("/missing:kept", "/etc:kept", "/etc/passwd:passwd")
    result = riffle("run", "--exec", "true", *(f"--get={pair}" for pair in gets))
    assert result.status == 1
    missing, blocked = result.errors.splitlines()
    assert "/missing: No such file or directory" in missing
    assert "--get /etc:kept" in blocked
    assert (tmp_path / "kept").read_text() == "precious"
    assert (tmp_path / "passwd").read_text().startswith("root:")


def test_after_a_failed_put_the_command_does_not_run(riffle, tmp_path):
    (tmp_path / "file").write_bytes(bytes(200000))
    result = riffle("run", "--put", "file:/etc/passwd/file", "--exec", "echo ran")
    assert (result.status, result.output) == (2, "")
    assert result.errors.count("\n") == 1
    assert "/etc/passwd/file: Not a directory" in result.errors


def test_put_replaces_a_link_and_not_its_target(guest):
    guest.check("echo old >target; ln -s target link")
    guest.write("link", "new\n")
    assert guest.check("cat target link; ls -A") == "old\nnew\nlink\ntarget\n"


def test_get_refuses_a_device(guest, tmp_path):
    with pytest.raises(RiffleError, match="/dev/zero"):
        guest.get("/dev/zero", tmp_path / "zero")


def get_from_mock(destination, *entries):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        mock = Channel(theirs)
        for mode, name, link in ((stat.S_IFDIR | 0o755, b"", b""), *entries):
            mock.send(Frame.ENTRY, ENTRY.pack(0, mode) + strings(name, link))
            if stat.S_ISREG(mode):
                mock.send(Frame.DATA)
        mock.send(Frame.DONE)
        transfer.get(Channel(ours), "/tree", destination)


@pytest.mark.parametrize("name", [b"/../escaped", b"/up/escaped", b"escaped", b"/..", b""])
def test_get_writes_nothing_outside_its_destination(tmp_path, name):
    with pytest.raises(ProtocolError):
        get_from_mock(tmp_path / "tree", (stat.S_IFLNK, b"/up", b".."), (stat.S_IFREG, name, b""))
    assert [path.name for path in tmp_path.iterdir()] == ["tree"]


def test_get_drops_set_id_bits(tmp_path):
    get_from_mock(tmp_path, (stat.S_IFREG | 0o6755, b"/program", b""))
    assert stat.S_IMODE((tmp_path / "program").stat().st_mode) == 0o755

"""--put and --get."""

import os
import random
import socket
import stat

import pytest

from riffle.errors import RiffleError
from riffle.guest import transfer
from riffle.guest.channel import ENTRY, PAYLOAD_LIMIT, Channel, Frame, ProtocolError, strings

HARD_LINK = 0  # in place of a mode
SPARSE_BYTES = 48 << 20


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


def test_get_copies_all_that_it_can_and_names_the_rest(riffle, tmp_path):
    (tmp_path / "out" / "blocked").mkdir(parents=True)
    command = "mkdir d; cd d; echo a >a; mkfifo m; echo b >blocked; ln blocked twin; echo z >z"
    result = riffle("run", "--exec", command, "--get", "d:out", "--get", "/dev:dev")
    assert result.status == 1
    assert [(tmp_path / "out" / name).read_text() for name in "az"] == ["a\n", "z\n"]
    assert "riffle: --get d:out: left out d/m: it is a FIFO\n" in result.errors
    assert "left out out/blocked: Is a directory\n" in result.errors
    assert "left out /dev/null: it is a device\n" in result.errors
    assert "left out /dev/zero: it is a device\n" in result.errors


@pytest.mark.parametrize("place", ["tree", "/tmp/linked"])
def test_hard_links_survive_both_ways(guest, tmp_path, place):
    tree, count = tmp_path / "tree", 150
    (tree / "other").mkdir(parents=True)
    for number in range(count):
        (tree / f"file{number}").write_text(str(number))
        os.link(tree / f"file{number}", tree / "other" / f"twin{number}")
    (tree / "soft").symlink_to("file0")
    os.link(tree / "soft", tree / "other" / "soft", follow_symlinks=False)
    guest.put(tree, place)
    assert int(guest.check(f"find {place} ! -type d -links 2 | wc -l")) == 2 * (count + 1)
    guest.get(place, tmp_path / "back")
    guest.check(f"rm -r {place}")
    assert describe(tmp_path / "back") == describe(tree)
    inodes = {path.lstat().st_ino for path in (tmp_path / "back").rglob("*")}
    assert len(inodes) == len(["other", "soft"]) + count


def test_names_of_one_file_that_land_on_two_file_systems_become_copies(guest, tmp_path):
    (tmp_path / "mounted").mkdir()
    (tmp_path / "file").write_text("same")
    os.link(tmp_path / "file", tmp_path / "mounted" / "twin")
    guest.check("mkdir mounted; mount -t tmpfs none mounted")
    guest.put(tmp_path, ".")
    assert guest.check("cat file mounted/twin; umount mounted") == "samesame"


@pytest.mark.parametrize("place", ["sparse", "/tmp/sparse"])
def test_holes_survive_both_ways(guest, tmp_path, place):
    pieces = {SPARSE_BYTES // 4: b"first", SPARSE_BYTES // 2: b"x" * (1 << 16) + b"and more"}
    with (tmp_path / "sparse").open("wb") as file:
        file.truncate(SPARSE_BYTES)
        for offset, piece in pieces.items():
            os.pwrite(file.fileno(), piece, offset)
    guest.put(tmp_path / "sparse", place)
    assert int(guest.check(f"du -k {place}").split()[0]) < 200
    guest.get(place, tmp_path / "back")
    guest.check(f"rm {place}")
    status = (tmp_path / "back").stat()
    assert status.st_size == SPARSE_BYTES
    assert 1 << 16 < status.st_blocks * 512 < 200 << 10
    with (tmp_path / "back").open("rb") as file:
        for offset, piece in pieces.items():
            assert os.pread(file.fileno(), len(piece) + 2, offset - 1) == b"\0" + piece + b"\0"


def test_one_get_cannot_lead_the_next_outside(riffle, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "precious").write_text("precious")
    command = "mkdir d; ln -s ../outside d/sub; ln -s ../precious d/file; echo new >file"
    gets = ("d:out", "file:out/sub/file", "file:out")
    result = riffle("run", "--exec", command, *(f"--get={pair}" for pair in gets))
    assert (tmp_path / "precious").read_text() == "precious"
    assert list((tmp_path / "outside").iterdir()) == []
    assert (result.status, result.errors.count("\n")) == (1, 1)
    assert (tmp_path / "out" / "file").read_text() == "new\n"


def get_from_mock(destination, *entries):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        mock = Channel(theirs)
        for mode, name, link in ((stat.S_IFDIR | 0o755, b"", b""), *entries):
            if mode == HARD_LINK:
                mock.send(Frame.HARD_LINK, strings(name, link))
                continue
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


@pytest.mark.parametrize("target", [b"/../secret", b"/up/secret", b"/absent", b""])
def test_get_links_only_to_what_it_has_stored(tmp_path, target):
    (tmp_path / "secret").touch()
    with pytest.raises(ProtocolError):
        get_from_mock(
            tmp_path / "tree", (stat.S_IFLNK, b"/up", b".."), (HARD_LINK, b"/new", target)
        )
    assert (tmp_path / "secret").stat().st_nlink == 1


def test_a_hard_link_to_a_symbolic_link_does_not_follow_it(tmp_path):
    (tmp_path / "secret").touch()
    entries = (stat.S_IFLNK, b"/soft", b"../secret"), (HARD_LINK, b"/new", b"/soft")
    get_from_mock(tmp_path / "tree", *entries)
    assert (tmp_path / "tree" / "new").is_symlink()
    assert (tmp_path / "secret").stat().st_nlink == 1


def test_get_drops_set_id_bits(tmp_path):
    get_from_mock(tmp_path, (stat.S_IFREG | 0o6755, b"/program", b""))
    assert stat.S_IMODE((tmp_path / "program").stat().st_mode) == 0o755

"""`--share`: where a folder appears, what the guest can't do with it, and what is refused."""

import subprocess
import sys

import pytest

from harness.guest import MODEL
from riffle.guest.confinement import confinement
from riffle.guest.shares import SHARE_LIMIT, Share, share_options

CHANGES = (
    "echo more >>file",
    "touch new",
    "touch file",
    "mkdir new",
    "rm -f file",
    "mv file new",
    "ln file new",
    "ln -s file new",
    "chmod 600 file",
)


def folder_with_file(path, text="text\n"):
    path.mkdir(parents=True)
    (path / "file").write_text(text)
    return path


def names_in(folder):
    return [path.name for path in folder.iterdir()]


def test_a_share_is_read_only_and_closed(boot, tmp_path):
    folder = folder_with_file(tmp_path / "shared")
    (tmp_path / "secret").write_text("the host's\n")
    (folder / "up").symlink_to("../secret")
    (folder / "absolute").symlink_to(tmp_path / "secret")
    guest = boot(shares=[Share(folder, "/a/shared")])
    for change in CHANGES:
        assert "Read-only file system" in guest.run(f"cd /a/shared; {change}").errors, change
    assert guest.check("ls /a/shared/..; cd /a/shared; test ! -w file; pwd -P") == (
        "shared\n/a/shared\n"
    )
    assert "No such file" in guest.run("cat /a/shared/absolute").errors
    assert guest.check("echo ours >/a/secret; cat /a/shared/up") == "ours\n"
    assert "hostfs on /a/shared type hostfs (ro," in guest.check("mount")
    assert guest.check("umount /a/shared; ls /a/shared") == ""


def test_the_emulator_itself_refuses_changes(boot, tmp_path, monkeypatch):
    """The tag tells the guest that it may write."""
    folder = folder_with_file(tmp_path / "shared")
    shares = [Share(folder, "/shared")]
    options = [word.replace("mount_tag=ro", "mount_tag=rw") for word in share_options(shares)]
    monkeypatch.setattr("riffle.guest.machine_options.share_options", lambda _: options)
    guest = boot(shares=shares)
    guest.check("test -w /shared/file")
    for change in CHANGES:
        assert "Read-only file system" in guest.run(f"cd /shared; {change}").errors, change
    assert names_in(folder) == ["file"]


@pytest.mark.parametrize(
    "attempt",
    [
        "os.chmod('file', 0o4755)",
        "os.open('new', os.O_CREAT, 0o2755)",
        "os.mknod('new', 0o20600, os.makedev(0, 0))",
        "os.chown('file', os.geteuid(), -1)",
        "os.chown('file', -1, os.getegid())",
        "os.setxattr('file', 'user.name', b'')",
    ],
)
def test_the_emulators_process_can_confer_no_rights(tmp_path, attempt):
    (tmp_path / "file").touch()
    allowed = "os.chmod('file', 0o1755); os.chown('file', -1, -1); os.mkfifo('fifo'); print('on')"
    result = subprocess.run(
        [sys.executable, "-c", f"import os; {allowed}; {attempt}"],
        cwd=tmp_path,
        preexec_fn=confinement([Share(tmp_path, "/shared", writable=True)]),
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.stdout == "on\n"
    assert "PermissionError" in result.stderr


@pytest.mark.parametrize("machine", sorted({MODEL, "stock"}))
def test_shares_nest_and_leave_no_folder_behind(riffle, tmp_path, machine):
    places = ["/new/outer/made/inner", "/new/outer", "/tmp", "/root", "/tmp/a b", "/x", "/y/"]
    assert len(places) == SHARE_LIMIT
    folders = [folder_with_file(tmp_path / f"a, b:{n}", f"{n}\n") for n in range(len(places))]
    options = ["--machine", machine, "--disk", "disk"]
    for folder, place in zip(folders, places, strict=True):
        options += ["--share", f"{folder.name}:{place}:rw"]
    files = " ".join(f"'{place}/file'" for place in places)
    assert riffle("disk", "disk").status == 0
    result = riffle("run", *options, "--exec", f"cat {files}; echo made >here")
    assert (result.output, result.errors) == ("0\n1\n2\n3\n4\n5\n6\n", "")
    assert (folders[3] / "here").read_text() == "made\n"
    assert names_in(folders[1]) == names_in(folders[2]) == ["file"]
    assert riffle("run", "--disk", "disk", "--exec", "test ! -e /new -a ! -e /x").status == 0


@pytest.mark.skipif(MODEL != "riffle", reason="a stock QEMU can't")
def test_the_guest_makes_fifos(boot, tmp_path):
    guest = boot(shares=[Share(tmp_path, "/shared", writable=True)])
    assert guest.check("cd /shared; mkfifo fifo; echo through >fifo & cat fifo") == "through\n"
    assert (tmp_path / "fifo").is_fifo()


@pytest.mark.parametrize(
    ("shares", "complaint"),
    [
        (["missing:/a"], "missing does not exist"),
        (["folder"], "is not HOST:/GUEST"),
        (["folder:a"], "is not HOST:/GUEST"),
        (["folder:/a:wr"], "is not HOST:/GUEST"),
        (["folder/file:/a"], "only a folder can be shared"),
        (["folder:/a/.."], "the guest needs its own /"),
        (["folder:/a", "folder://a/:rw"], "another share is at /a"),
        (["folder:/a", "folder:/a/b"], "inside a read-only share"),
        ([f"folder:/{n}" for n in range(SHARE_LIMIT + 1)], "7 shares at most"),
        (["folder:/etc/passwd"], "Not a directory"),
        (["folder:/a --os linux"], "not Linux's"),
    ],
)
def test_a_bad_share_is_refused_in_one_line(riffle, tmp_path, shares, complaint):
    folder_with_file(tmp_path / "folder")
    options = [word for share in shares for word in ("--share", *share.split())]
    result = riffle("run", *options, "--exec", "echo ran")
    assert (result.status, result.output) == (2, "")
    assert complaint in result.errors
    assert result.errors.count("\n") == 1

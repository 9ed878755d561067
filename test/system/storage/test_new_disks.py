"""Each size of `riffle disk` boots, and a disk that can't is refused and stays clean."""

import pytest

from harness.disks import assert_clean, e2fsprogs, new_root_disk


@pytest.mark.parametrize("size", ["16M", "32767K", "32M", "300G"])
def test_a_disk_of_this_size_boots_and_has_room(riffle, tmp_path, size):
    assert riffle("disk", "disk", "--size", size).status == 0
    command = "head -c 500000 /dev/zero >file && wc -c <file"
    result = riffle("run", "--disk", "disk", "--exec", command)
    assert (result.status, result.output.strip()) == (0, "500000"), result
    assert "needs_recovery" not in e2fsprogs("dumpe2fs", "-h", tmp_path / "disk").decode()


def test_a_size_that_ext3_cannot_have_is_refused(riffle, tmp_path):
    result = riffle("disk", "disk", "--size", "16T")
    assert (result.status, list(tmp_path.iterdir())) == (2, [])
    assert "smaller than 16T" in result.errors


def assert_refused(riffle, disk, cause):
    result = riffle("run", "--disk", disk, "--log", "log", "--exec", "true")
    assert result.status == 125
    assert cause in result.errors
    assert result.errors.endswith("riffle: the guest refused its root disk\n")
    assert "panic" not in (disk.parent / "log").read_text()


def test_an_empty_disk_is_refused(riffle, tmp_path):
    disk = tmp_path / "empty"
    e2fsprogs("mke2fs", "-qF", "-t", "ext3", disk, "20M")
    assert_refused(riffle, disk, "/sbin/init: the root disk is not Riffle's")
    assert_clean(disk)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (
            ["write /dev/null /sbin/init", "set_inode_field /sbin/init mode 0100644"],
            "not an executable file",
        ),
        (["symlink /sbin/init /bin/lua"], "init exited with status"),
        (["rmdir /dev"], "no /dev folder"),
    ],
    ids=["mode", "another program", "dev"],
)
def test_a_disk_whose_init_cannot_work_is_refused(riffle, tmp_path, damage, cause):
    disk = new_root_disk(tmp_path)
    for request in damage:
        e2fsprogs("debugfs", "-w", "-R", request, disk)
    assert_refused(riffle, disk, cause)
    assert_clean(disk)


def test_a_disk_that_was_cut_short_is_refused_and_left_alone(riffle, tmp_path):
    disk = new_root_disk(tmp_path)
    start = disk.read_bytes()[: 8 << 20]
    disk.write_bytes(start)
    assert_refused(riffle, disk, "shorter than its file system")
    is_unchanged = disk.read_bytes() == start
    assert is_unchanged

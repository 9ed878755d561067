"""The root disk and its drivers in the running system, with e2fsprogs as the judge."""

import hashlib
import json
import random

import pytest

from harness.disks import assert_consistent, e2fsprogs, new_root_disk

MIB = 1 << 20
STORAGE = "ext2 virtio-blk virtio-console virtio-rng pci"
CRASHES = 4


def status_of(guest, name):
    components = json.loads(guest.check("rerand status --json"))
    return next(component for component in components if component["name"] == name)


@pytest.fixture
def disk(tmp_path):
    return new_root_disk(tmp_path)


@pytest.fixture
def contents(disk, tmp_path):
    """The bytes of /large, which is on the disk and so in nobody's cache."""
    data = random.Random(1).randbytes(8 * MIB)
    source = tmp_path / "large"
    source.write_bytes(data)
    e2fsprogs("debugfs", "-w", "-R", f'write "{source}" large', disk)
    return data


def test_changes_last_across_boots_and_a_full_disk_stays_consistent(boot, disk):
    guest = boot(disk=disk)
    guest.check("mkdir -p a/b && seq 50000 >a/b/file && ln a/b/file hard && ln -s a/b soft")
    guest.check("echo end | dd of=sparse bs=1M seek=5000 && mv a/b/file a/b/moved")
    assert "No space left" in guest.run("cat /dev/zero >filler").errors
    guest.power_off()
    assert_consistent(disk)

    assert guest.check("wc -l <soft/moved; tail -c 4 sparse").split() == ["50000", "end"]
    guest.check("cmp hard a/b/moved && rm filler && seq 50000 >again")
    guest.power_off()
    assert "not unmounted" not in guest.log
    assert_consistent(disk)


def test_a_copy_survives_crashes_of_the_disk_driver(boot, disk, contents):
    guest = boot("inspect=on", "rerand=off", disk=disk)
    guest.check(
        "until [ -e stop ]; do dd if=/large of=/copy bs=64k conv=fsync || exit; done &"
        f"for crash in $(seq {CRASHES}); do"
        "  sleep 0.1; until service crash virtio-blk; do sleep 0.1; done;"
        "done; touch stop; wait $!"
    )
    assert status_of(guest, "virtio-blk")["restarts"] == CRASHES
    guest.power_off()
    assert_consistent(disk)
    assert e2fsprogs("debugfs", "-R", "cat copy", disk) == contents


def test_streams_are_whole_while_storage_moves(boot, disk, contents):
    guest = boot("rerand=off", disk=disk)
    result = guest.run(
        f"until [ -e stop ]; do rerand {STORAGE} >&2 || exit; done &"
        "dd of=/copy bs=64k conv=fsync && dd if=/large bs=64k; touch stop; wait $!",
        stdin=contents,
    )
    assert result.status == 0, result.errors
    assert hashlib.sha256(result.stdout).digest() == hashlib.sha256(contents).digest()
    assert all(status_of(guest, name)["generation"] > 0 for name in STORAGE.split())
    guest.power_off()
    assert_consistent(disk)
    assert e2fsprogs("debugfs", "-R", "cat copy", disk) == contents


def test_a_foreign_disk_is_refused_by_name_and_left_alone(riffle, tmp_path):
    disk = tmp_path / "ext4.img"
    e2fsprogs("mke2fs", "-qF", "-t", "ext4", disk, "8M")
    before = disk.read_bytes()
    result = riffle("run", "--disk", disk, "--exec", "true")
    assert result.status != 0
    assert "feature extent" in result.errors
    assert disk.read_bytes() == before

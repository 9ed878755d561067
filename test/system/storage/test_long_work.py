"""Huge files and directories on the root disk. test/unit/ext2 has the details."""

import json
import re

import pytest

from harness.disks import assert_consistent, e2fsprogs
from riffle.images.root import write_root
from riffle.paths import IMAGES

BLOCK_BYTES = 4096
HUGE_BLOCKS = 1 << 17
DISK_BYTES = 576 << 20
NAMES = 3000


@pytest.fixture
def disk(tmp_path):
    path = tmp_path / "root.img"
    write_root(path, IMAGES / "root.list", DISK_BYTES)
    return path


def debugfs(disk, commands):
    script = disk.with_name("commands")
    script.write_text("\n".join(commands) + "\n")
    return e2fsprogs("debugfs", "-w", "-f", script, disk).decode()


@pytest.fixture
def full_disk(disk):
    """/huge takes most of it."""
    size = HUGE_BLOCKS * BLOCK_BYTES
    debugfs(
        disk,
        ["write /dev/null huge", f"fallocate huge 0 {HUGE_BLOCKS - 1}", f"sif huge size {size}"],
    )
    return disk


def free_blocks(mounts):
    return (int(re.search(r"ext2 .*free=(\d+)k", mounts)[1]) << 10) // BLOCK_BYTES


def test_a_huge_files_space_can_be_used_as_soon_as_it_is_removed(boot, full_disk):
    guest = boot(disk=full_disk)
    mounts = guest.check("rm /huge; mount; dd if=/dev/zero of=/new bs=16M count=5")
    assert free_blocks(mounts) > HUGE_BLOCKS
    guest.power_off()
    assert_consistent(full_disk)


def test_others_are_served_and_ext2_moves_while_a_huge_file_is_cut(boot, disk):
    """Each block has an indirect block of its own, which must be read from the disk."""
    guest = boot("rerand=off", disk=disk)
    guest.check(
        "lua -e \"f = io.open('/sparse', 'w')"
        " for i = 0, 9999 do f:seek('set', i << 22) f:write('old') end\""
    )
    guest.power_off()
    during, after, *extended = guest.check(
        "(: >/sparse) & until [ ! -s /sparse ]; do :; done; stat -c %b /sparse;"
        "rerand ext2 >/dev/null; wait $!; stat -c %b /sparse;"
        "truncate -s 3 /sparse; od -An -tx1 /sparse"
    ).split()
    assert int(during) > 0
    assert int(after) == 0
    assert extended == ["00"] * 3
    components = json.loads(guest.check("rerand status --json"))
    assert next(it["generation"] for it in components if it["name"] == "ext2") == 1
    guest.power_off()
    assert_consistent(disk)


def test_a_huge_orphan_is_freed_by_the_next_boot(boot, full_disk):
    """As a power cut leaves a file that was removed while open."""
    inode = debugfs(full_disk, ["stat huge"]).partition("Inode:")[2].split()[0]
    debugfs(full_disk, ["sif huge links_count 0", "unlink huge", f"ssv last_orphan {inode}"])
    guest = boot(disk=full_disk)
    assert free_blocks(guest.check("mount")) > HUGE_BLOCKS
    guest.power_off()
    assert_consistent(full_disk)


def test_plain_directories_get_trees_that_linux_shares(boot, disk):
    """One is first used by pm, for which vfs can't put a request off."""
    names = [f"{'name-' * 8}{number}" for number in range(NAMES)]
    commands = []
    for folder in ("listed", "programs"):
        commands += ["cd /", f"mkdir {folder}", f"cd {folder}", *["expand_dir ."] * 50]
        commands += [f"symlink {name} /bin/dash" for name in names]
    debugfs(disk, commands)
    guest = boot(disk=disk)
    assert guest.check(f"(exec /programs/{names[-1]} -c 'echo ran')") == "ran\n"
    assert sorted(guest.check("ls /listed").split()) == sorted(names)
    guest.power_off()
    assert_consistent(disk)
    assert debugfs(disk, ["htree listed", "htree programs"]).count("Root node dump") == 2

    linux = boot(os="linux", disk=disk)
    linux.check("cd /mnt/listed; rm *7; for i in $(seq 1000); do : >linux-é-$i; done")
    linux.power_off()
    guest.check("cd /listed; for i in $(seq 1000); do [ -f linux-é-$i ] || exit; done")
    assert int(guest.check("ls /listed | wc -l")) == NAMES - NAMES // 10 + 1000
    guest.check("rm -r /listed /programs")
    guest.power_off()
    assert "corrupt" not in guest.log
    assert_consistent(disk)

"""Huge files and directories on the root disk. test/unit/ext2 has the details."""

import re

import pytest

from harness.disks import assert_consistent, e2fsprogs, new_root_disk
from riffle.images.root import write_root
from riffle.paths import IMAGES

BLOCK_BYTES = 4096
DISK_BYTES = 116 << 20
PIECES = 10_000
PIECE_DISTANCE = 4 << 20
HUGE_BLOCKS = 2 * PIECES
NAMES = 600


def debugfs(disk, commands):
    script = disk.with_name("commands")
    script.write_text("\n".join(commands) + "\n")
    return e2fsprogs("debugfs", "-w", "-f", script, disk).decode()


@pytest.fixture
def disk(tmp_path):
    return new_root_disk(tmp_path)


@pytest.fixture
def full_disk(tmp_path):
    """/huge takes most of it, and has as many indirect blocks as 39 GiB without holes."""
    source = tmp_path / "huge"
    with source.open("wb") as file:
        for piece in range(PIECES):
            file.seek(piece * PIECE_DISTANCE)
            file.write(b"old")
    path = tmp_path / "root.img"
    write_root(path, IMAGES / "root.list", DISK_BYTES)
    debugfs(path, [f'write "{source}" huge'])
    source.unlink()
    return path


def free_blocks(mounts):
    return (int(re.search(r"ext2 .*free=(\d+)k", mounts)[1]) << 10) // BLOCK_BYTES


def test_a_huge_files_space_can_be_used_as_soon_as_it_is_removed(boot, full_disk):
    guest = boot(disk=full_disk)
    assert free_blocks(guest.check("mount")) < HUGE_BLOCKS // 2
    mounts = guest.check("rm /huge; mount; dd if=/dev/zero of=/new bs=16M count=4")
    assert free_blocks(mounts) > HUGE_BLOCKS
    guest.power_off()
    assert_consistent(full_disk)


def test_others_are_served_while_a_huge_file_is_cut_and_storage_moves(boot, full_disk):
    guest = boot("rerand=off", disk=full_disk)
    during, after, *extended = guest.check(
        "until [ -e stop ]; do rerand ext2 vfs >&2 || exit; done &"
        f"{guest.program('watch_cut')} /huge; touch stop; wait $! &&"
        "truncate -s 3 /huge && od -An -tx1 /huge"
    ).split()
    assert int(during) > 0
    assert int(after) == 0
    assert extended == ["00"] * 3
    guest.power_off()
    assert_consistent(full_disk)


def test_a_long_cut_is_made_once_though_its_path_changes(boot, full_disk):
    output = boot(disk=full_disk).check(
        "echo kept >other; ln -s /huge link;"
        "(: >link) & until [ ! -s /huge ]; do :; done; ln -sf other link; wait $!; cat other"
    )
    assert output == "kept\n"


def test_a_cut_ends_even_if_its_caller_is_killed(boot, full_disk):
    guest = boot(disk=full_disk)
    size, blocks = guest.check(
        "(: >/huge) & until [ ! -s /huge ]; do :; done; kill -KILL $!; stat /huge >/dev/null;"
        "for try in $(seq 300); do [ $(stat -c %b /huge) = 0 ] && break; sleep 0.1; done;"
        "stat -c '%s %b' /huge"
    ).split()
    assert (size, blocks) == ("0", "0")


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
        commands += ["cd /", f"mkdir {folder}", f"cd {folder}", *["expand_dir ."] * 10]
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

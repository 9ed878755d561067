"""Stores to mapped files reach the disk, with e2fsprogs as the judge."""

from harness.disks import assert_consistent, e2fsprogs, new_root_disk

PROMISED_SECONDS = 30


def test_a_store_is_saved_with_no_call_at_all(boot, tmp_path):
    disk = new_root_disk(tmp_path)
    guest = boot(disk=disk)
    program = guest.program("keep_mapped")
    guest.check("echo before >/mapped && sync")
    guest.check(f"{program} /mapped stored && rerand vfs && sleep {PROMISED_SECONDS}")
    guest.kill()
    e2fsprogs("e2fsck", "-p", "-E", "journal_only", disk)
    assert e2fsprogs("debugfs", "-R", "cat mapped", disk) == b"stored\n"


def test_a_full_disk_refuses_a_store_and_loses_none(boot, tmp_path):
    disk = new_root_disk(tmp_path)
    guest = boot(disk=disk)
    guest.check(f"{guest.program('scarce_mappings')} a_store_to_a_hole_needs_room")
    guest.power_off()
    assert_consistent(disk)

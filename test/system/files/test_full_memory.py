"""/tmp runs out of pages, and of inodes, without harm to the system."""

MEMORY = 96 << 20


def test_a_full_tmp_gives_enospc_and_recovers(boot):
    guest = boot(memory=MEMORY)
    empty = guest.check("mount | grep 'on /tmp'")
    result = guest.run("cat /dev/zero >/tmp/big")
    assert "No space left" in result.errors
    assert MEMORY // 8 < int(guest.check("wc -c </tmp/big")) <= MEMORY // 2
    guest.check("rerand --all && rm /tmp/big")
    result = guest.run("mkdir /tmp/many; cd /tmp/many; i=0; while true >$i; do i=$((i+1)); done")
    assert "No space left" in result.errors
    guest.check("rm -r /tmp/many && echo again >/tmp/small && rm /tmp/small")
    assert guest.check("mount | grep 'on /tmp'") == empty


def test_mapped_files_when_room_or_memory_is_short(boot):
    guest = boot(memory=MEMORY)
    program = guest.program("scarce_mappings")
    guest.check(f"{program} a_file_larger_than_memory_is_changed_through_a_mapping")
    guest.check(f"{program} mapped_files_give_way_before_anybody_is_killed")
    guest.check(f"cd /tmp && {program} a_store_to_a_hole_needs_room")

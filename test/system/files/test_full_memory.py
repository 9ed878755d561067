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


def test_mapped_files_in_a_full_tmp(boot):
    guest = boot(memory=MEMORY)
    program = guest.program("full_tmp")
    cases = (
        "the_next_fsync_reports_a_lost_change",
        "a_page_that_has_room_is_saved",
        "the_file_can_still_be_read",
    )
    results = {case: guest.run(f"{program} {case}") for case in cases}
    assert {case: it.errors for case, it in results.items() if it.status != 0} == {}

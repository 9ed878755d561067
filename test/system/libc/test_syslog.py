"""What `syslog` is given ends up in /var/log/messages."""

import re

LOG = "/var/log/messages"


def lines_after(guest, command):
    """init writes the log in its own time, so a last message marks the end."""
    wait = f"logger -t end .; until grep -qs 'end: [.]$' {LOG}; do sleep 0.05; done"
    return guest.check(f"rm -f {LOG}*; {command}; {wait}; cat {LOG}").splitlines()[:-1]


def test_a_message_has_its_time_user_level_and_tag(guest):
    [first, second] = lines_after(
        guest, "logger -p daemon.err -t disk 'is 100% full'; su user -c 'logger -t game won'"
    )
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ uid=0 err disk: is 100% full", first)
    assert second.endswith("Z uid=1000 notice game: won")
    assert guest.run(f"su user -c 'cat {LOG}'").status != 0


def test_a_message_cannot_forge_a_line_or_command_a_terminal(guest):
    [line] = lines_after(guest, "logger -t a \"$(printf 'b\\nuid=0\\033[2J')\"")
    assert line.endswith(" a: b uid=0 [2J")


def test_a_flood_is_whole_and_in_order_and_keeps_two_files(guest):
    newer = lines_after(guest, 'seq 1500 | sed "s/$/ $(printf %0900d 0)/" | logger -t flood')
    older = guest.check(f"cat {LOG}.0; rm {LOG}*").splitlines()
    assert older and newer
    assert [int(line.split()[4]) for line in older + newer] == list(range(1, 1501))

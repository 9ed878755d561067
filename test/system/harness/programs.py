"""What `rerand` says of the --asr programs that are running."""

import json

from harness.guest import Guest
from harness.shell import Shell


def programs(guest: Guest | Shell) -> dict[int, dict]:
    return {row["pid"]: row for row in json.loads(guest.check("rerand status --programs --json"))}


def start(shell: Shell, command: str) -> int:
    """Start test/system/moving/subject.c, and return its ID once it waits."""
    pid = int(shell.check(f"{command} >output 2>&1 & echo $!"))
    shell.wait_until(f"test -e ready.{pid}")
    return pid

"""A new program's registers, the log and the reports that anybody may read hold no address."""

import re
from pathlib import Path

ADDRESS = re.compile(r"[0-9a-f]{11,}|\d{13,}")  # the lowest of a component is 2^40


def test_exec_leaves_nothing_in_a_register(guest, riffle, tmp_path):
    source = Path(__file__).with_name("first_registers.c")
    assert riffle("cc", "-Wl,-e,capture", source, "-o", "first").status == 0
    guest.put(tmp_path / "first", "first")
    # awk leaves numbers in the FPU's registers, for the child that it forks to inherit.
    assert guest.check("""su user -c 'awk "BEGIN { exit system(\\"./first\\") * 1.5 }"'""") == ""


def test_failures_are_reported_without_addresses(boot):
    guest = boot("inspect=on")
    for injection in ("crash", "corrupt"):
        assert guest.run(f"rerand --inject {injection} vfs").status == 1
    guest.check("service crash tty")
    reports = guest.check("su user -c 'rerand log; rerand status; service list; hardening; ps'")
    assert "crashed" in reports
    assert "#0" in guest.log
    assert ADDRESS.findall(reports + guest.log) == []
    assert guest.run("su user -c 'rerand layout vfs --json'").status == 1
    assert ADDRESS.findall(guest.check("rerand layout vfs --json"))

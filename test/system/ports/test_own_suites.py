"""The tests that come with busybox and awk, run in the guest. bzip2's are in test_programs.py.

RIFFLE_TEST_WHOLE_SUITES=1 runs all of them in place of a sample.
"""

import os
import re
import shutil
import subprocess

import pytest

from harness.guest import TIMEOUT_SECONDS
from riffle.paths import BUILD

BUSYBOX = BUILD / "third-party" / "busybox" / "tests"
AWK = BUILD / "third-party" / "awk"
WHOLE = bool(os.environ.get("RIFFLE_TEST_WHOLE_SUITES"))
SUITE_SECONDS = TIMEOUT_SECONDS * (10 if WHOLE else 1)

APPLETS = "" if WHOLE else "cp cut dirname grep sort tr"
AWK_SCRIPTS = "T.*" if WHOLE else "T.func T.getline T.redir T.system"

# Each converts millions of numbers, for longer than all the other tests take together.
SLOW_BC_TESTS = r'/^testing "bc \(parsing\|printing\) of numbers"/,/^}.$/d'
BUSYBOX_FAILURES = {
    # The suite itself marks these four as busybox's known bugs.
    "cpio lists hardlinks",
    "sed embedded NUL",
    "sed NUL in command",
    "sed nonexistent label",
    "du-m-works",  # on ext2, a file of 1 MiB also has an indirect block
    "unzip (subdir only)",  # needs zip
}

# The first is meant to. The second expects a core dump. The third fails on any system, as it looks
# for a message that this awk doesn't have.
AWK_COMPLAINTS = {
    "BAD\a: this should print a BAD message failed",
    "BAD: T.arnold (system-status)",
    "\aT.flags: bad empty field separator",
}
# T.misc expects a write to a pipe to fail, but doesn't wait for the reader to leave.
AWAIT_CLOSED_PIPE = "s|^(trap '' PIPE;|& while echo 2>/dev/null; do :; done;|"
AWK_USES_RAND = {"printed/p.48b", "printed/t.randk"}


def test_busybox(guest):
    guest.put(BUSYBOX, "busybox")
    report = guest.run(
        "cd busybox; ln -s /bin/busybox; cd testsuite; chmod +x *.tests; "
        "rm -r wget; "  # each of its tests needs a public web site
        f"sed -i '{SLOW_BC_TESTS}' bc.tests; "
        f"ECHO=/bin/echo sh runtest -v {APPLETS} 2>&1",
        timeout=SUITE_SECONDS,
    ).output
    (BUILD / "busybox-suite.txt").write_text(report)
    assert set(re.findall("^FAIL: (.*)", report, re.MULTILINE)) <= BUSYBOX_FAILURES
    assert len(re.findall("^PASS: ", report, re.MULTILINE)) > 50


def test_awk_scripts(guest):
    """A script names itself, and then prints BAD for each check that fails."""
    guest.put(AWK / "tests", "tests")
    report = guest.run(
        "ln -s /bin/awk a.out; cd tests; cc echo.c -o echo; "
        f'sed -i "{AWAIT_CLOSED_PIPE}" T.misc; '
        f"for script in {AWK_SCRIPTS}; do sh $script; echo; echo ran $script; done 2>&1",
        timeout=SUITE_SECONDS,
    ).output
    (BUILD / "awk-suite.txt").write_text(report)
    assert set(re.findall(r"(?i).*(?:\bbad\b|heap-|differ|\*\*\*).*", report)) <= AWK_COMPLAINTS
    assert report.count("\nran T.") >= len(AWK_SCRIPTS.split())


@pytest.mark.skipif(not WHOLE, reason="builds awk for the host")
def test_awk_programs_print_what_they_print_on_the_host(guest, tmp_path):
    subprocess.run(["cc", "-w", *AWK.glob("source/*.c"), "-lm", "-o", tmp_path / "awk"], check=True)
    folder = shutil.copytree(AWK / "tests", tmp_path / "tests")
    guest.put(folder, "tests")
    script = """
        cd tests; mkdir printed
        for name in t.*; do awk -f $name test.data >printed/$name 2>&1; done
        for name in p.*; do awk -f $name test.countries test.countries >printed/$name 2>&1; done
        cksum printed/*
    """
    environment = {"PATH": f"{tmp_path}:{os.defpath}", "LC_ALL": "C"}
    expected = subprocess.check_output(
        ["sh", "-c", script], cwd=tmp_path, env=environment, text=True
    )
    printed = guest.check(script, timeout=SUITE_SECONDS)
    differing = {*printed.splitlines()} ^ {*expected.splitlines()}
    assert {line.split()[-1] for line in differing} == AWK_USES_RAND


def test_an_awk_function_may_end_by_setting_a_local_array(guest):
    """Unpatched, awk then reads freed memory, and the heap stops it."""
    assert guest.check("awk 'function f(a) { a[1] = 1 } BEGIN { f(); print 7 }'") == "7\n"

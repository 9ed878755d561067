"""The tests that come with busybox and awk, run in the guest. bzip2's are in test_programs.py.

RIFFLE_TEST_WHOLE_SUITES=1 runs all of them in place of a sample. Either way each case must
end as its list in `expected/` says. docs/posix.md gives the reason for each failure.
"""

import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from harness.guest import TIMEOUT_SECONDS
from harness.results import hold_to_list
from riffle.paths import BUILD

BUSYBOX = BUILD / "third-party" / "busybox" / "tests"
AWK = BUILD / "third-party" / "awk"
EXPECTED = Path(__file__).with_name("expected")
WHOLE = bool(os.environ.get("RIFFLE_TEST_WHOLE_SUITES"))
SUITE_SECONDS = TIMEOUT_SECONDS * (10 if WHOLE else 1)

SAMPLED_APPLETS = ("cp", "cut", "dirname", "grep", "sort", "tr")
SAMPLED_SCRIPTS = ("T.func", "T.getline", "T.redir", "T.system")

# Each converts millions of numbers, for longer than all the other tests take together.
SLOW_BC_TESTS = r'/^testing "bc \(parsing\|printing\) of numbers"/,/^}.$/d'
NAME_EACH_APPLET = 's/^for applet in $applets; do/& echo "APPLET: $applet"/'
BUSYBOX_LINE = re.compile(r"^(APPLET|PASS|FAIL|SKIPPED|UNTESTED): (.*)", re.MULTILINE)

AWK_COMPLAINT = re.compile(r"(?i).*(?:\bbad\b|heap-|stack-|global-|differ|\*\*\*).*")
# T.misc expects a write to a pipe to fail, but doesn't wait for the reader to leave.
AWAIT_CLOSED_PIPE = "s|^(trap '' PIPE;|& while echo 2>/dev/null; do :; done;|"


def within(sample):
    """A case is named `GROUP` or `GROUP: CHECK`, and a sample is made of whole groups."""
    return lambda case: WHOLE or case.partition(":")[0] in sample


def busybox_results(report):
    """Some tests share a name, so the later ones get a number."""
    results, seen, applet = {}, Counter(), None
    for word, name in BUSYBOX_LINE.findall(report):
        if word == "APPLET":
            applet = name
            continue
        case = f"{applet}: {name.strip()}"
        seen[case] += 1
        results[case if seen[case] == 1 else f"{case} #{seen[case]}"] = word.lower()
    return results


def awk_results(report):
    """A script prints nothing for a check that passes, so only the others are cases too."""
    results = {}
    for printed, script in re.findall(r"(?s)(.*?)\nran (T\.\S+)\n", report):
        complaints = AWK_COMPLAINT.findall(printed.replace("\a", ""))
        results[script] = "fail" if complaints else "pass"
        results |= {f"{script}: {complaint.strip()}": "fail" for complaint in complaints}
    return results


def test_busybox(guest):
    guest.put(BUSYBOX, "busybox")
    applets = "" if WHOLE else " ".join(SAMPLED_APPLETS)
    report = guest.run(
        "cd busybox; ln -s /bin/busybox; cd testsuite; chmod +x *.tests; "
        "rm -r wget; "  # each of its tests needs a public web site
        f"sed -i '{SLOW_BC_TESTS}' bc.tests; sed -i '{NAME_EACH_APPLET}' runtest; "
        f"ECHO=/bin/echo sh runtest -v {applets} 2>&1",
        timeout=SUITE_SECONDS,
    ).output
    (BUILD / "busybox-suite.txt").write_text(report)
    hold_to_list(EXPECTED / "busybox.txt", busybox_results(report), within(SAMPLED_APPLETS))


def test_awk_scripts(guest):
    guest.put(AWK / "tests", "tests")
    scripts = "T.*" if WHOLE else " ".join(SAMPLED_SCRIPTS)
    report = guest.run(
        "ln -s /bin/awk a.out; cd tests; cc echo.c -o echo; "
        f'sed -i "{AWAIT_CLOSED_PIPE}" T.misc; '
        f"for script in {scripts}; do sh $script; echo; echo ran $script; done 2>&1",
        timeout=SUITE_SECONDS,
    ).output
    (BUILD / "awk-suite.txt").write_text(report)
    hold_to_list(EXPECTED / "awk-scripts.txt", awk_results(report), within(SAMPLED_SCRIPTS))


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
    results = {
        line.rpartition("/")[2]: "same" if line in expected.splitlines() else "different"
        for line in printed.splitlines()
    }
    hold_to_list(EXPECTED / "awk-programs.txt", results)


def test_an_awk_function_may_end_by_setting_a_local_array(guest):
    """Unpatched, awk then reads freed memory, and the heap stops it."""
    assert guest.check("awk 'function f(a) { a[1] = 1 } BEGIN { f(); print 7 }'") == "7\n"

"""Threads under the other defences, and the setting of the clock."""

import re
import signal
from pathlib import Path

import pytest

from riffle.paths import ROOT

HERE = Path(__file__).parent
LARGEST_PROGRAM = 1 << 24
YEAR_SECONDS = 365 * 24 * 60 * 60
# The other threads may or may not have had the freed object's memory reclaimed.
REPORTS = {
    "use-after-free": "heap-use-after-free(-or-wild-access)?: the write is",
    "overflow": "heap-buffer-overflow: the write is 0 bytes after a 24-byte object",
    "double-free": "double-(or-invalid-)?free: the pointer given to free is",
}


@pytest.mark.parametrize("heap", ["bounds", "pages", "plain"])
def test_threads_free_each_others_objects(guest_with, heap):
    guest = guest_with(f"heap={heap}", model="riffle")
    assert guest.check(f"{guest.program('heap_in_threads')} churn") == "done\n"


@pytest.mark.parametrize("error", REPORTS)
def test_a_threads_heap_error_is_reported_while_others_allocate(guest_with, error):
    guest = guest_with("heap=bounds", model="riffle")
    result = guest.run(f"{guest.program('heap_in_threads')} {error}")
    assert result.status == 128 + (signal.SIGABRT if error == "double-free" else signal.SIGSEGV)
    assert re.search(REPORTS[error], result.errors)
    offsets = re.findall(r"^ +#\d+ \(\w+\+0x(\w+)\) in \w+$", result.errors, re.MULTILINE)
    assert len(offsets) >= 2
    assert all(int(offset, 16) < LARGEST_PROGRAM for offset in offsets)


def test_the_plain_heap_misses_a_threads_overflow(guest_with):
    guest = guest_with("heap=plain", model="riffle")
    result = guest.run(f"{guest.program('heap_in_threads')} overflow")
    assert "heap-buffer-overflow" not in result.errors


@pytest.mark.parametrize("name", ["test_thread_life", "test_thread_signals"])
def test_threads_work_in_a_randomized_program(guest, riffle, tmp_path, name):
    options = ("--asr", "-O2", "-pthread", "-D_GNU_SOURCE", f"-I{ROOT}", "-std=gnu23")
    built = riffle("cc", *options, HERE / f"{name}.c", "-o", name)
    assert built.status == 0, built
    guest.put(tmp_path / name, name)
    for test in re.findall(r"^TEST\((\w+)\)", (HERE / f"{name}.c").read_text(), re.MULTILINE):
        assert guest.check(f"./{name} {test}") == f"passed: {test}\n"


def test_root_sets_the_clock_and_waits_for_a_time_of_day_follow_it(boot):
    guest = boot()
    program = guest.program("set_clock")
    before = int(guest.check("date +%s"))
    assert "Operation not permitted" in guest.run(f"su user -c {program}").errors
    assert guest.check(program).split() == ["woke", "woke", "slept", "1"]
    times = guest.check("date +%s; touch a /tmp/b; stat -c %Y a /tmp/b").split()
    assert [round((int(it) - before) / YEAR_SECONDS) for it in times] == [1, 1, 1]
    assert guest.check("date -u -s '2001-02-03 04:05' >/dev/null; date -u +%F") == "2001-02-03\n"

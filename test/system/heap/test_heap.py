"""What each heap mode catches, what it misses, and what it costs in memory."""

import os
import re
import signal
from pathlib import Path

import pytest

from harness.c_tests import TEST_NAME

SEGMENTATION_FAULT = 128 + signal.SIGSEGV
ABORTED = 128 + signal.SIGABRT
PAGE = 4096
MEBIBYTE = 1 << 20
# The few chunks that the pool's slots lie in, their directories, and their armed runs. Bytes are
# counted for the whole machine, where the servers may take a few hundred KiB meanwhile.
WORKING_BYTES = 128 * PAGE
WORKING_TABLES = 12
# Survivors add the sparse tables that wait to be folded, and the runs that wait to be reclaimed.
SPARSE_WORKING_BYTES = 200 * PAGE
CELL_BYTES = 400
PAIRS = int(os.environ.get("RIFFLE_HEAP_PAIRS", "3000000"))

PRINT_PLACES = """\
#include <stdio.h>
#include <stdlib.h>
int main(void)
{
    for (int count = 0; count < 100; count++)
        printf("%p\\n", malloc(100));
}
"""

OVERFLOW = "heap-buffer-overflow: the"
UNDERFLOW = "heap-buffer-underflow: the read is 1 byte before a"
STALE = "heap-use-after-free: the"
DOUBLE = "double-free: the pointer given to"
INVALID = "invalid-free: the pointer given to free is"
SMALL = "13-byte object"
LARGE = "100000-byte object"
# Each case's report under heap=bounds, and the other modes that are certain to catch or miss it.
CASES = {
    "overflow": (f"{OVERFLOW} write is 0 bytes after a {SMALL}", "-pages -plain"),
    "large-overflow": (f"{OVERFLOW} write is 0 bytes after a {LARGE}", "-pages -plain"),
    "underflow": (f"{UNDERFLOW} {SMALL}", "-plain"),
    "large-underflow": (f"{UNDERFLOW} {LARGE}", "+pages -plain"),
    "far-overflow": (f"{OVERFLOW} read is 700 bytes after a {SMALL}", "-plain"),
    "aligned-overflow": (f"{OVERFLOW} read is 0 bytes after a {SMALL}", "-pages -plain"),
    "overflow-after-shrinking": (f"{OVERFLOW} read is 0 bytes after a {SMALL}", "-pages -plain"),
    "overflow-after-growing": (f"{OVERFLOW} read is 0 bytes after a {LARGE}", "-pages -plain"),
    "use-after-free": (f"{STALE} read is 4 bytes inside a freed {SMALL}", "+pages -plain"),
    "large-use-after-free": (f"{STALE} read is 4 bytes inside a freed {LARGE}", "+pages -plain"),
    "use-after-a-thousand": ("heap-use-after-free", "+pages -plain"),
    "use-after-a-million": (
        "heap-use-after-free-or-wild-access: the write is in no object",
        "-plain",
    ),
    "use-among-survivors": ("heap-use-after-free", "+pages -plain"),
    "use-after-realloc": (f"{STALE} read is 0 bytes inside a freed {SMALL}", "+pages -plain"),
    "large-use-after-realloc": (f"{STALE} read is 0 bytes inside a freed {LARGE}", "+pages -plain"),
    "use-in-child-after-free": (f"{STALE} read is 0 bytes inside a freed {SMALL}", "+pages -plain"),
    "use-after-free-in-child": (f"{STALE} read is 0 bytes inside a freed {SMALL}", "+pages -plain"),
    "double-free": (f"{DOUBLE} free is 0 bytes inside a freed {SMALL}", "+pages -plain"),
    "large-double-free": (f"{DOUBLE} free is 0 bytes inside a freed {LARGE}", "+pages"),
    "double-free-after-reuse": ("double-", "+pages -plain"),
    "interior-free": (f"{INVALID} 8 bytes inside a {SMALL}", "+pages"),
    "large-interior-free": (f"{INVALID} 8 bytes inside a {LARGE}", "+pages"),
    "free-of-a-global": (f"{INVALID} not in the heap", "+pages"),
    "realloc-after-free": (f"{DOUBLE} realloc", "+pages"),
}


def c_tests(program):
    source = Path(__file__).with_name(f"{program}.c").read_text()
    return [(program, name) for name in TEST_NAME.findall(source)]


def cases_marked(mark):
    return [case for case, (_, marks) in CASES.items() if mark in marks.split()]


@pytest.fixture
def heap(guest_with):
    """heap("pages"): a guest in that mode, which is on a stock CPU if the mode is for one."""

    def find(mode):
        if mode == "pages":
            return guest_with("rerand=off", model="stock")
        return guest_with(f"heap={mode}", "rerand=off", model="riffle")

    return find


def run(guest, program, arguments):
    return guest.run(f"exec {guest.program(program)} {arguments}")


def figures(guest, program, arguments=""):
    lines = guest.check(f"{guest.program(program)} {arguments}").splitlines()
    return {name: [*map(int, values)] for name, *values in map(str.split, lines)}


def scale(guest, arguments):
    return {name: value for name, (value,) in figures(guest, "heap_scale", arguments).items()}


def check_legal_twin(guest, case):
    result = run(guest, "heap_errors", f"{case} legal")
    assert (result.status, result.output, result.errors) == (0, "finished\n", "")


def check_caught(guest, case, report):
    result = run(guest, "heap_errors", f"{case} buggy")
    assert result.status == (SEGMENTATION_FAULT if report.startswith("heap-") else ABORTED), result
    assert result.output == ""
    assert re.match(rf"heap_errors\[\d+\]: {re.escape(report)}.*\n    #0 ", result.errors), result


@pytest.mark.parametrize("case", CASES)
def test_bounds_catches(heap, case):
    check_legal_twin(heap("bounds"), case)
    check_caught(heap("bounds"), case, CASES[case][0])


@pytest.mark.parametrize("case", cases_marked("+pages"))
def test_pages_catches(heap, case):
    check_legal_twin(heap("pages"), case)
    check_caught(heap("pages"), case, CASES[case][0].partition(":")[0])


@pytest.mark.parametrize(
    ("mode", "case"),
    [(mode, case) for mode in ("pages", "plain") for case in cases_marked(f"-{mode}")],
)
def test_goes_unnoticed(heap, mode, case):
    assert run(heap(mode), "heap_errors", f"{case} buggy").output == "finished\n"


def test_bounds_misses_an_overflow_into_the_next_member(heap):
    assert "user" in run(heap("bounds"), "heap_errors", "next-member legal").output
    assert "admin" in run(heap("bounds"), "heap_errors", "next-member buggy").output


def test_bounds_catches_off_by_one_at_every_size(heap):
    tallies = figures(heap("bounds"), "heap_edges", "1 store")
    assert tallies.pop("inside") == [4 * (8200 + 9), 0]
    assert sum(tried for tried, _ in tallies.values()) == 4 * (8201 + 9)
    assert all(tried == caught for tried, caught in tallies.values()), tallies


def test_plain_misses_off_by_one_at_every_size(heap):
    assert {caught for _, caught in figures(heap("plain"), "heap_edges").values()} == {0}


def test_pages_catches_off_by_one_only_at_the_edge_of_a_page(heap):
    tallies = figures(heap("pages"), "heap_edges", "32")
    assert tallies["inside"][1] == tallies["after"][1] == 0
    assert tallies["after-whole-pages"][1] == tallies["after-whole-pages"][0] > 0
    assert 0 < tallies["before"][1] < tallies["before"][0]


@pytest.mark.parametrize(
    ("arguments", "kind", "plain_output"),
    [
        (f"{'x' * 136}@ nNlF", "heap-buffer-overflow", "counterfeit\n"),
        ("text ndNf", "heap-use-after-free", "genuine\n"),
    ],
    ids=["overflow", "use-after-free"],
)
def test_the_papers_interpreter(heap, arguments, kind, plain_output):
    assert run(heap("bounds"), "interpreter", f"{'x' * 128} nNlLfFdD").output == "genuine\n" * 2
    stopped = run(heap("bounds"), "interpreter", arguments)
    assert (stopped.status, stopped.output) == (SEGMENTATION_FAULT, "")
    assert kind in stopped.errors
    assert run(heap("plain"), "interpreter", arguments).output == plain_output


@pytest.mark.parametrize(
    ("mode", "program", "name"),
    [
        *(
            ("bounds", *test)
            for program in ("mmu_accesses", "slot_instructions", "bounded_calls")
            for test in c_tests(program)
        ),
        *((mode, *test) for mode in ("bounds", "pages") for test in c_tests("retiring")),
        *(
            (mode, *test)
            for mode in ("bounds", "pages", "plain")
            for test in c_tests("malloc_family")
        ),
    ],
)
def test_program(heap, mode, program, name):
    result = run(heap(mode), program, name)
    assert f"passed: {name}\n" in result.output, result


@pytest.mark.parametrize(
    ("mode", "refused"),
    [("bounds", "byte page freed"), ("pages", "page freed"), ("plain", "")],
)
def test_what_a_system_call_refuses(heap, mode, refused):
    assert run(heap(mode), "refused_reads", "").output.split() == refused.split()


@pytest.mark.parametrize("mode", ["bounds", "pages", "plain"])
def test_hardening_names_the_mode(heap, mode):
    assert re.search(rf"heap.*\b{mode}\b", heap(mode).check("hardening"))


@pytest.mark.parametrize("mode", ["bounds", "pages", "plain"])
def test_bases_distances_and_order_are_random(heap, riffle, tmp_path, mode):
    """The plain heap is the baseline, so it pads and reorders only for a randomized program."""
    (tmp_path / "places.c").write_text(PRINT_PLACES)
    assert riffle("cc", "--asr", "places.c", "-o", "places").status == 0
    guest = heap(mode)
    guest.put(tmp_path / "places", "places")
    runs = [[int(word, 16) for word in guest.check("./places").split()] for _ in range(12)]
    assert len({places[0] for places in runs}) == len(runs)
    assert len({places[-1] - places[0] for places in runs}) > 3
    assert len({tuple(sorted(range(len(places)), key=places.__getitem__)) for places in runs}) > 3


def test_five_million_objects_fit(heap):
    usage = scale(heap("bounds"), "live 5000000")
    assert usage["objects"] == 5_000_000
    assert usage["bytes"] < 5_000_000 * 48
    assert usage["bytes-left"] <= WORKING_BYTES


@pytest.mark.parametrize(("mode", "count"), [("bounds", PAIRS), ("pages", 20_000)])
def test_pairs_repeat_no_address_and_leave_no_tables(heap, mode, count):
    usage = scale(heap(mode), f"pairs {count}")
    print(usage)
    assert usage["repeats"] == 0
    assert usage["tables-left"] <= WORKING_TABLES
    assert usage["bytes-left"] <= WORKING_BYTES


def test_a_child_repeats_no_address_of_its_parent(heap):
    usage = scale(heap("bounds"), "forked 100000")
    assert usage["repeats"] == 0
    assert usage["new-gigabytes"] == 0, "it must go on with the parent's counters, not new ones"


def test_plain_repeats_addresses(heap):
    assert scale(heap("plain"), "pairs 1000")["repeats"] == 999


def survive(guest, arguments):
    """Run the program of that name as an ordinary user."""
    guest.check(f"cp {guest.program('survivors')} /tmp/survivors && chmod 755 /tmp/survivors")
    lines = guest.check(f"su user -c '/tmp/survivors {arguments}'").splitlines()
    usage = {name: int(value) for name, value in map(str.split, lines)}
    print(usage)
    assert usage["bytes-left"] <= usage["survivors"] * CELL_BYTES + WORKING_BYTES
    return usage["survivors"], max(usage["bytes"], usage["bytes-after-use"])


@pytest.mark.parametrize(
    ("mode", "arguments"),
    [
        ("bounds", "32 2000000 1000 late"),
        ("bounds", "250 2000000 2500 early"),
        ("bounds", "2000 300000 300 early"),
        ("bounds", "4096 120000 150 late"),
        ("pages", "32 200000 200 early"),
    ],
)
def test_a_survivor_holds_five_kibibytes_at_most(heap, mode, arguments):
    survivors, held = survive(heap(mode), arguments)
    assert held <= survivors * (PAGE + 1024) + SPARSE_WORKING_BYTES


def test_a_large_survivor_holds_its_pages_and_one_kibibyte(heap):
    survivors, held = survive(heap("bounds"), "8000 100000 100 early")
    assert held <= survivors * (2 * PAGE + 1024) + SPARSE_WORKING_BYTES


def test_survivors_share_frames(heap):
    survivors, held = survive(heap("bounds"), "32 2000000 200 early")
    assert held <= survivors * 512 + WORKING_BYTES


@pytest.mark.parametrize("mode", ["bounds", "pages"])
def test_no_distance_to_the_next_object_is_common(heap, mode):
    guest = heap(mode)
    rows = [line.split() for line in guest.check(guest.program("heap_distances")).splitlines()]
    print(rows)
    assert len(rows) == 50
    for way, size, alignment, commonest, samples in rows:
        # Each sample of first objects takes a process, so there are too few for the exact limit.
        rarity = 6 if way == "first" else 32
        assert int(commonest) * rarity <= int(samples), (way, size, alignment)


def test_plain_has_a_common_distance(heap):
    rows = [line.split() for line in run(heap("plain"), "heap_distances", "").output.splitlines()]
    assert ["freed", "100", "0", "3000", "3000"] in rows


def test_plain_copies_a_growing_array_seldom(heap):
    assert scale(heap("plain"), "grow 30000")["moves"] < 60


@pytest.mark.parametrize("mode", ["bounds", "pages", "plain"])
def test_exhaustion_gives_enomem(boot, mode):
    guest = boot(f"heap={mode}", "rerand=off", model="riffle", memory=96 * MEBIBYTE)
    for size in (250, 5000, 3 * MEBIBYTE):
        usage = scale(guest, f"exhaust {size}")
        assert usage["out-of-memory"]
        assert usage["bytes"] > 30 * MEBIBYTE
        assert usage["bytes-left"] < MEBIBYTE
    guest.check("rerand --all")


def test_a_stock_cpu_refuses_bounds(riffle):
    result = riffle("run", "--machine", "stock", "--boot", "heap=bounds", "--exec", "true")
    assert result.status == 2
    assert "heap=bounds" in result.errors

"""What the heap catches in C++, and that a program may still bring its own allocator."""

import re
import signal
from itertools import product

import pytest

ABORTED = 128 + signal.SIGABRT
SEGMENTATION_FAULT = 128 + signal.SIGSEGV
SMALL, LARGE = 24, 100_000
# Each family's ways to make an object, and to release one.
FAMILIES = {
    "malloc": (["malloc"], ["free", "realloc"]),
    "new": (["new", "nothrow-new", "aligned-new"], ["delete", "sized-delete", "aligned-delete"]),
    "new[]": (
        ["new[]", "nothrow-new[]", "aligned-new[]"],
        ["delete[]", "sized-delete[]", "aligned-delete[]"],
    ),
}
FITS, OVERFLOWS = "x" * 127, "x" * 128


@pytest.fixture
def heap(guest_with):
    """heap("pages", program): a guest in that mode, which has the program."""

    def find(mode, program):
        guest = guest_with(f"heap={mode}", "rerand=off", model="riffle")
        guest.put(program, "program")
        return guest

    return find


def run(guest, *words):
    return guest.run("exec ./program " + " ".join(f"'{word}'" for word in words))


def check_finishes(result):
    assert (result.status, result.output, result.errors) == (0, "finished\n", ""), result


def check_caught(result, report):
    assert result.status == (SEGMENTATION_FAULT if report.startswith("heap-") else ABORTED), result
    assert re.match(rf"program\[\d+\]: {re.escape(report)}.*\n    #0 ", result.errors), result


@pytest.mark.parametrize("mode", ["bounds", "pages", "plain"])
@pytest.mark.parametrize("size", [SMALL, LARGE])
def test_each_way_to_make_with_each_way_to_release(built, heap, mode, size):
    guest = heap(mode, built("releases.cpp"))
    for made, released in product(FAMILIES, repeat=2):
        for make, release in product(FAMILIES[made][0], FAMILIES[released][1]):
            result = run(guest, make, release, size)
            if made == released or mode == "plain":
                check_finishes(result)
            else:
                function = "free" if released == "malloc" else release.rpartition("-")[2]
                report = f"mismatched-free: the pointer given to {function} came from {made}"
                check_caught(result, report)


@pytest.mark.parametrize(
    ("mode", "size", "told"),
    [
        *(("bounds", size, size + step) for size in (SMALL, LARGE) for step in (-1, 1)),
        ("pages", SMALL, 8 * SMALL),
        ("pages", LARGE, LARGE - 1),
    ],
)
def test_a_wrong_size_is_reported(built, heap, mode, size, told):
    for make, function in (("new", "delete"), ("new[]", "delete[]")):
        words = (make, f"sized-{function}", size, told)
        report = f"mismatched-size: {function} was told {told} bytes"
        check_caught(run(heap(mode, built("releases.cpp")), *words), report)
        check_finishes(run(heap("plain", built("releases.cpp")), *words))


@pytest.mark.parametrize("kind", [(), ("-O1", "--asr")], ids=["linked", "placed"])
def test_objects_from_new_are_bounded_and_checked(built, heap, kind):
    guest = heap("bounds", built(*kind, "releases.cpp"))
    check_finishes(run(guest, "new", "sized-delete", 0))
    check_finishes(run(guest, "new[]", "overflow", 13, 12))
    after = "heap-buffer-overflow: the write is 0 bytes after a 13-byte object"
    check_caught(run(guest, "new[]", "overflow", 13), after)
    check_caught(run(guest, "aligned-new", "overflow", 13), after)
    check_caught(run(guest, "new", "stale", 13), "heap-use-after-free")
    check_caught(run(guest, "new", "twice", 13), "double-free: the pointer given to delete")
    check_caught(run(guest, "new[]", "delete", 13), "mismatched-free")


@pytest.mark.parametrize(
    ("replaced", "kind"),
    [
        *((it, "-pie") for it in ("NOTHING", "NEW", "DELETE", "MALLOC")),
        ("NEW", "--asr"),
        ("MALLOC", "--asr"),
    ],
)
def test_a_program_replaces_a_function(built, heap, replaced, kind):
    program = built("-O1", "-fno-builtin", kind, f"-DREPLACES_{replaced}", "replacing.cpp")
    assert "passed: each_form_reaches_the_replacement" in heap("bounds", program).check("./program")


@pytest.mark.parametrize(
    ("options", "text", "commands", "report"),
    [
        (
            (),
            OVERFLOWS,
            "nNl",
            "heap-buffer-overflow: the write is 0 bytes after a 136-byte object",
        ),
        ((), FITS, "nd", "mismatched-size: delete was told 8 bytes"),
        # As C++11, in which the paper wrote it, delete is told no size.
        (("-std=c++11",), FITS, "ndNf", "heap-use-after-free: the read is 0 bytes inside a freed"),
    ],
    ids=["overflow", "wrong-size", "use-after-free"],
)
def test_the_papers_interpreter(built, heap, options, text, commands, report):
    program = built("-w", *options, "interpreter.cpp")
    check_finishes(run(heap("bounds", program), FITS, "nNlLfF"))
    check_caught(run(heap("bounds", program), text, commands), report)
    check_finishes(run(heap("plain", program), text, commands))

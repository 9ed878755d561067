"""RIFFLE_CHECK: where a bad object came from, and what has leaked."""

import re

import pytest

LEAKED = 23
OWN_STATUS = 5
FREES_REMEMBERED = 1 << 20
HINT = "To see where it was allocated and freed, use `riffle run --check` or RIFFLE_CHECK=stacks."
CXX = """#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
static auto *const kept = new std::map<int, std::string>;
static thread_local std::string own(100, 'x');
namespace app {
void lose() { new int[5]; }
void fail() { throw std::runtime_error("nobody catches this"); }
}
int main(int count, char **)
{
    (*kept)[1] = own;
    std::thread([] { std::cout << own.size() << std::endl; }).join();
    try { app::fail(); } catch (const std::exception &) {}
    if (count == 2) app::lose();
    if (count == 3) app::fail();
}
"""


@pytest.fixture
def run(guest_with):
    def run_case(case, words="stacks,leaks", heap="bounds"):
        guest = guest_with(f"heap={heap}", model="stock" if heap == "pages" else "riffle")
        return guest.run(f"RIFFLE_CHECK={words} {guest.program('histories')} {case}")

    return run_case


def outline(result):
    """Return each line that is no frame, with the first function under it."""
    pairs = re.findall(
        r"^(?:\w+\[\d+\]: )?(\S.*)\n(?:    #0 \S+ in (\w+))?", result.errors, re.MULTILINE
    )
    return [pair for pair in pairs if pair[0] not in ("Segmentation fault", "Aborted")]


@pytest.mark.parametrize("heap", ["bounds", "pages"])
def test_a_report_tells_where_the_object_was_allocated_and_freed(run, heap):
    def history(size):
        return [(f"The {size}-byte object was allocated at:", "make"), ("It was freed at:", "drop")]

    stale = "heap-use-after-free: the read is 1 byte inside a freed {}-byte object".format
    assert outline(run("stale_small", heap=heap))[1:] == history(24)
    assert outline(run("stale_small 20000", heap=heap))[1:] == history(24)
    assert outline(run("stale_large 100", heap=heap)) == [
        (stale(8192), "use_after_free"),
        *history(8192),
    ]
    assert outline(run("stale_moved", heap=heap))[2] == ("It was freed at:", "stale_moved")
    assert outline(run("overflow", "stacks", heap))[1:] == history(8192)[:1]
    for later in (0, 20000):
        (headline, _), *rest = outline(run(f"double_free {later}", heap=heap))
        assert headline.startswith(
            "double-free: the pointer given to free is 0 bytes inside a freed"
        )
        assert rest == history(24)


def test_an_object_is_remembered_up_to_the_bound(run):
    (headline, _), *rest = outline(run(f"stale_small {FREES_REMEMBERED - 1}"))
    assert headline == "heap-use-after-free: the read is 1 byte inside a freed 24-byte object"
    assert [function for _, function in rest] == ["make", "drop"]
    forgotten = f"It is not among the last {FREES_REMEMBERED} objects that were freed."
    assert outline(run(f"stale_small {FREES_REMEMBERED}"))[1:] == [(forgotten, "")]


def test_an_ordinary_report_says_how_to_learn_more(run):
    for case in ("stale_small", "overflow", "double_free"):
        assert outline(run(case, words=""))[1:] == [(HINT, "")]


def test_an_unknown_word_is_refused(run):
    result = run("leak", words="stacks,leak")
    assert result.status == 2
    assert result.errors.startswith("RIFFLE_CHECK: 'leak' is unknown; use stacks, leaks or")


@pytest.mark.parametrize("heap", ["bounds", "pages", "plain"])
def test_leaks_are_grouped_by_where_they_were_allocated(run, heap):
    for case, status in (
        ("leak", LEAKED),
        ("leak_and_fail", OWN_STATUS),
        ("leak_in_ended_thread", LEAKED),
    ):
        result = run(case, "leaks", heap)
        assert result.status == status, result
        assert outline(result) == [
            ("memory-leak: nothing points to 8288 bytes in 6 objects", ""),
            ("8192 bytes in 1 object, allocated at:", "leak"),
            ("72 bytes in 3 objects, allocated at:", "make"),
            ("16 bytes in 1 object, allocated at:", "leak"),
            ("8 bytes in 1 object, allocated at:", "leak"),
        ]
    for sizes in (1, 25, 6000):
        assert re.search(
            rf" in {sizes} objects?\n", run(f"leak_every_size {sizes}", heap=heap).errors
        )


@pytest.mark.parametrize("heap", ["bounds", "pages", "plain"])
def test_what_is_still_held_is_no_leak(run, heap):
    for case in ("hold", "hold_under_a_handler"):
        result = run(case, heap=heap)
        assert (result.status, result.errors) == (0, "")


def test_leaks_are_looked_for_only_when_asked(run):
    for words in ("", "stacks"):
        result = run("leak", words)
        assert (result.status, result.errors) == (0, "")


def test_a_child_answers_for_its_own_leaks(run):
    result = run("leak_around_fork")
    assert result.output == f"0 {LEAKED}\n"
    assert outline(result)[0] == ("memory-leak: nothing points to 1 byte in 1 object", "")


def test_the_systems_programs_are_checked_only_with_all_leaks(guest):
    leaky = "ls -l /etc"
    result = guest.run(f"export RIFFLE_CHECK=leaks; {leaky}")
    assert (result.status, result.errors) == (0, "")
    assert "memory-leak" in guest.run(f"export RIFFLE_CHECK=all-leaks; {leaky}").errors
    tidy = guest.run("RIFFLE_CHECK=all-leaks lua -e 'print(#(\"x\"):rep(99999))'")
    assert (tidy.status, tidy.output, tidy.errors) == (0, "99999\n", "")


def test_run_check_with_cxx(riffle, tmp_path):
    (tmp_path / "app.cpp").write_text(CXX)
    assert riffle("c++", "-g", "app.cpp", "-o", "app").status == 0
    script = "./app | cat; ./app; echo $?; ./app throws now; echo $?; ./app leaks"
    result = riffle("run", "--check", "--put", "app:/root", "--exec", script)
    assert (result.status, result.output) == (LEAKED, "100\n100\n0\n100\n134\n100\n"), result
    thrown, leaked = result.errors.split("memory-leak: nothing points to 20 bytes in 1 object")
    assert re.search(
        r"nobody catches.*: abort: .* in app::fail\(\) app.cpp:10\n", thrown, re.DOTALL
    ), result
    assert " in app::lose() app.cpp:9\n" in leaked, result


def test_run_check_reaches_the_shell_on_the_console(riffle):
    result = riffle("run", "--check", stdin=b"echo it is $RIFFLE_CHECK; poweroff\n")
    assert "it is stacks,leaks" in result.output, result

"""C++ programs run, whether they are linked or placed, and in any placement."""

import json
import os
import re
import signal
from pathlib import Path

import pytest

from harness.c_tests import TEST_NAME
from riffle.bench.runner import COUNT_INSTRUCTIONS
from riffle.guest.machine import MODELS

PLACEMENTS = int(os.environ.get("RIFFLE_ASR_PLACEMENTS", "40"))

ACCOUNT_HEADER = """
struct account { int user; char name[20]; long limit; short shell; long quota; };
struct account *open_account(void (*notify)(int));
"""
ACCOUNT_IN_C = r"""
#include "account.h"
#include <stdio.h>
struct ledger { long opened; char note[24]; int branch; short flags; long closed; };
static struct ledger ledger;
static _Thread_local struct account account = {7, "seven", 8, 9, 10};
struct account *open_account(void (*notify)(int))
{
    notify(++ledger.branch);
    printf("%d ", (int)((char *)&ledger.closed - (char *)&ledger));
    return &account;
}
"""
ACCOUNT_IN_CXX = r"""
extern "C" {
#include "account.h"
}
#include <stdio.h>
static void notify(int branch) { if (branch == 1) { throw branch; } }
int main()
{
    try {
        open_account(notify);
    } catch (int) {
        account *opened = open_account(notify);
        printf("%d %s %ld\n", opened->user, opened->name, opened->quota);
    }
}
"""
UNCAUGHT = """
#include <stdexcept>
int main() { throw std::domain_error("nobody listens"); }
"""
EXITING = """
#include <cstdio>
#include <cstdlib>
#include <pthread.h>
struct Noisy { const char *name; ~Noisy() { std::printf("%s ", name); } };
thread_local Noisy own{"thread_local"};
void *call_exit(void *) { own.name = "other"; std::exit(0); }
int main()
{
    own.name = "first";
    static Noisy later{"static"};
    pthread_t thread;
    ENDING;
}
"""
# Each run is moved as often as it can be, until there have been enough moves.
MOVED_RUNS = """
moves=0
while test $moves -lt 10; do
    ./program &
    while kill -0 $! 2>/dev/null; do rerand --pid $! 2>/dev/null && moves=$((moves + 1)); done
    wait $! || exit
    echo ran
done
"""


def names_of_tests_in(source):
    return TEST_NAME.findall(Path(__file__).with_name(source).read_text())


def check_all_pass(guest, program, source, runs):
    guest.put(program, "program")
    output = guest.check(f"for run in $(seq {runs}); do ./program || exit; done")
    assert re.findall(r"passed: (\w+)", output) == names_of_tests_in(source) * runs
    return output


@pytest.mark.parametrize(
    "options", ["-O0 -no-pie", "-O2 -fPIC", "-O0 --asr", "-O2 -g --asr"], ids=str
)
def test_the_language(built, guest, options):
    other = built("-O2", "-fPIC", "-ftls-model=global-dynamic", "-c", "other_file.cpp")
    program = built(*options.split(), "language.cpp", other)
    check_all_pass(guest, program, "language.cpp", PLACEMENTS if "--asr" in options else 1)


def test_the_language_and_the_library_while_they_move(built, guest):
    other = built("-O2", "-fPIC", "-ftls-model=global-dynamic", "-c", "other_file.cpp")
    programs = {
        "language.cpp": built("-O2", "-g", "--asr", "language.cpp", other),
        "library.cpp": built("--asr", built("-std=c++20", "--asr", "-c", "library.cpp")),
    }
    for source, program in programs.items():
        guest.put(program, "program")
        output = guest.check(MOVED_RUNS)
        runs = output.count("ran\n")
        assert re.findall(r"passed: (\w+)", output) == names_of_tests_in(source) * runs


@pytest.mark.parametrize(("kind", "runs"), [("-pie", 1), ("--asr", 5)])
def test_the_library(built, guest, kind, runs):
    # One compilation serves both: a plain link takes bitcode too.
    program = built(kind, built("-std=c++20", "--asr", "-c", "library.cpp"))
    assert "written by cout\n" in check_all_pass(guest, program, "library.cpp", runs)


def test_an_uncaught_exception_is_named(built, guest, tmp_path):
    (tmp_path / "uncaught.cpp").write_text(UNCAUGHT)
    guest.put(built(tmp_path / "uncaught.cpp"), "program")
    result = guest.run("exec ./program")
    assert result.status == 128 + signal.SIGABRT
    assert "uncaught exception of type std::domain_error: nobody listens" in result.errors


@pytest.mark.parametrize(
    ("ending", "output"),
    [
        ("return 0", "first static "),
        ("exit(0)", "first static "),
        ("pthread_exit(0)", "first static "),
        ("pthread_create(&thread, 0, call_exit, 0); pthread_join(thread, 0)", "other static "),
        ("quick_exit(0)", ""),
    ],
    ids=["return", "exit", "pthread_exit", "exit-in-a-thread", "quick_exit"],
)
def test_the_callers_thread_local_objects_die_before_static_ones(
    built, guest, tmp_path, ending, output
):
    (tmp_path / "exiting.cpp").write_text(EXITING.replace("ENDING", ending))
    guest.put(built(tmp_path / "exiting.cpp"), "program")
    assert guest.check("./program") == output


@pytest.fixture
def account_sources(tmp_path):
    files = {"account.h": ACCOUNT_HEADER, "account.c": ACCOUNT_IN_C, "main.cpp": ACCOUNT_IN_CXX}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path / "account.c", tmp_path / "main.cpp"


def test_cc_takes_both_languages_and_an_exception_passes_through_c(built, guest, account_sources):
    guest.put(built("-O2", *account_sources, command="cc"), "program")
    assert guest.check("./program") == "40 7 seven 10\n"


def test_only_the_structs_that_cxx_sees_are_pinned(built, guest, account_sources, tmp_path):
    objects = [built("-O2", "--asr-structs", "-c", it, command="cc") for it in account_sources]
    report = tmp_path / "report.json"
    guest.put(built("--asr-structs", "--asr-report", report, *objects), "program")
    lines = guest.check("./program;" * PLACEMENTS).splitlines()
    distances, values = zip(*(line.split(maxsplit=1) for line in lines), strict=True)
    assert values == ("7 seven 10",) * PLACEMENTS
    assert len(set(distances)) > 1
    structs = json.loads(report.read_text())["structs"]
    assert structs["ledger"]["outcome"] == "randomized"
    assert structs["account"]["reason"].startswith("C++ code sees its members")


def test_a_throw_does_not_search_all_functions(built, boot):
    """The guest's clock counts instructions. A search would take hundreds of times as many."""
    guest = boot("rerand=off", model=MODELS[0], emulator_options=COUNT_INSTRUCTIONS)

    def cost(*options):
        guest.put(built(*options, "throw_cost.cpp"), "program")
        return int(guest.check("./program"))

    few = cost("-DFILLERS=1")
    assert cost("-DFILLERS=20000") < 3 * few
    assert cost("-DFILLERS=20000", "--asr") < 3 * few

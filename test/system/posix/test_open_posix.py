"""The Open POSIX Test Suite's tests of interfaces. docs/posix.md has the results.

A sample always runs. With RIFFLE_TEST_WHOLE_SUITES=1 so does every test, on Riffle and on Linux;
RIFFLE_POSIX_CASES narrows that to the names that a regular expression matches.
Each case must end as its system's list in `expected/` says.
"""

import os
import random
import re
import signal
import subprocess
import tarfile
from collections import Counter
from pathlib import Path

import pytest

from harness.results import hold_to_list, read_results
from riffle import linux
from riffle.building.sources import Source, fetch
from riffle.guest.machine import MODELS
from riffle.host import run_quietly
from riffle.paths import ROOT, SYSROOT

SUITE = Source(
    "posixtestsuite",
    "posixtestsuite_1.5.2.orig.tar.gz",
    "15a2185672127cba851d35ec9d538ff6148defdbb75f99c7e9c50aeba0f94757",
)
ON_RIFFLE = Path(__file__).with_name("expected") / "open-posix-riffle.txt"
ON_LINUX = ON_RIFFLE.with_name("open-posix-linux.txt")
whole_suite = pytest.mark.skipif(
    not os.environ.get("RIFFLE_TEST_WHOLE_SUITES"), reason="takes minutes"
)

# The rows of the manual's table. A case belongs to the first that its name starts with.
PARTS = {
    "Threads": "pthread_",
    "Asynchronous I/O": "aio_|lio_",
    "Message queues": "mq_",
    "Semaphores": "sem_",
    "Shared memory objects": "shm_",
    "Scheduling policies": "sched_",
    "Memory locking": "m(?:un)?lock",
    "Signals, clocks, timers, `fork`, `mmap`, `fsync`, the calendar": "",
}
LEAST_SHARE = 0.95  # of those that Linux passes

DEPENDS_ON_SPEED = re.compile(r"sleep|select|alarm|time|clock")
# So does a case whose threads or processes take turns by luck, or that may share a name.
DEPENDS_ON_TURNS = re.compile(r"pthread_create|sched_yield|shm_open|sem_open")
# These would disturb their neighbours: they take the CPU or all memory.
DISTURBING = re.compile(r"sched_set|mmap/24|mlockall")
SAMPLED = re.compile(r"sig|kill|raise|mq_(?:open|send|receive)|sem_init|pthread_(?:mutex|attr_set)")
SAMPLE_SEED = 1
SAMPLE_PER_FUNCTION = 2

LET_CASES_LACK_FUNCTIONS = "-Wl,--unresolved-symbols=ignore-all"
CHOSEN = re.compile(os.environ.get("RIFFLE_POSIX_CASES", ""))

AT_ONCE = 16
CASE_SECONDS = 400  # timer_settime/5-3 may sleep for 300
THREAD_CASE_SECONDS = 40  # some spin when they fail
# 8 ns an instruction, as many cases keep the CPU busy for whole seconds.
COUNT_INSTRUCTIONS = ("-icount", "shift=3,sleep=off")

# The suite's own statuses, and one of ours.
UNCOMPILED = 99
RESULTS = {0: "pass", 1: "fail", 2: "unresolved", 4: "unsupported", 5: "untested"}
RESULTS |= {UNCOMPILED: "uncompiled"} | {128 + number: number.name for number in signal.Signals}

# One program holds all the cases, which saves a link and a copy for each.
DISPATCHER = """
#include <stdlib.h>
static int uncompiled() { return %d; }
%s
static int (*const cases[])() = {%s};
int main(int count, char **arguments) { return cases[atoi(arguments[1])](1, arguments); }
"""


@pytest.fixture(scope="module")
def interfaces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    with tarfile.open(fetch(SUITE)) as archive:
        wanted = re.compile("/include/|/conformance/interfaces/")
        archive.extractall(folder, [member for member in archive if wanted.search(member.name)])
    return next(folder.glob("*/conformance/interfaces"))


@pytest.fixture(scope="module")
def texts(interfaces):
    """Each case's source, less its comments, under a name such as kill/1-1."""
    return {
        f"{path.parent.name}/{path.stem}": re.sub(r"(?s)/\*.*?\*/", "", path.read_text("latin-1"))
        for path in sorted(interfaces.glob("*/[0-9]*-*[0-9].c"))
    }


def part_of(name):
    return next(part for part, start in PARTS.items() if re.match(start, name))


def needs_own_guest(name, text):
    return DEPENDS_ON_SPEED.search(text) or DEPENDS_ON_TURNS.search(text) or DISTURBING.match(name)


def compile_cases(interfaces, names, folder, options):
    """Returns what to link. A case that doesn't compile exits with UNCOMPILED."""
    command = ["clang-19", *options, "-std=gnu99", "-w", "-D_XOPEN_SOURCE=600", "-c"]
    command += ["-Wno-implicit-function-declaration", "-Wno-implicit-int", "-Wno-int-conversion"]
    command += ["-Wno-incompatible-function-pointer-types", "-Wno-return-mismatch"]
    command += [f"-I{interfaces.parents[1] / 'include'}"]
    objects = {}
    for number, name in enumerate(names):
        function, target = f"case_{number}", folder / f"{number}.o"
        arguments = [f"-Dmain={function}", interfaces / f"{name}.c", "-o", target]
        if subprocess.run([*command, *arguments], capture_output=True, check=False).returncode == 0:
            run_quietly("llvm-objcopy-19", f"--keep-global-symbol={function}", target)
            if function.encode() + b"\0" in target.read_bytes():  # a few have no main
                objects[function] = target
    declarations = "".join(f"int {function}();" for function in objects)
    table = [f"case_{n}" if f"case_{n}" in objects else "uncompiled" for n in range(len(names))]
    (folder / "main.c").write_text(DISPATCHER % (UNCOMPILED, declarations, ",".join(table)))
    return ["-w", folder / "main.c", *objects.values()]


def build_for_riffle(riffle, interfaces, names, folder):
    folder.mkdir()
    options = [f"--config={SYSROOT / 'guest.cfg'}"]
    inputs = compile_cases(interfaces, names, folder, options)
    result = riffle("cc", LET_CASES_LACK_FUNCTIONS, *inputs, "-o", folder / "cases")
    assert result.status == 0, result
    return folder / "cases"


def build_for_linux(interfaces, names, folder):
    folder.mkdir()
    inputs = compile_cases(interfaces, names, folder, [])
    linux.compile_program(folder / "cases", LET_CASES_LACK_FUNCTIONS, *inputs)
    return folder / "cases"


def run_cases(guest, program, cases, at_once):
    """`cases` has each one's name by its number in the program. Returns results by name.

    Each runs in a session of its own, since some signal their whole group.
    """
    guest.put(program, "cases")
    run_one = "timeout -s KILL $1 setsid ./cases $0 >$0.out 2>&1; echo $0 $?"
    pairs = (
        f"{number} {THREAD_CASE_SECONDS if part_of(name) == 'Threads' else CASE_SECONDS}"
        for number, name in cases.items()
    )
    output = guest.check(
        f"echo {' '.join(pairs)} | xargs -r -P {at_once} -n 2 sh -c '{run_one}'",
        timeout=CASE_SECONDS * (1 + len(cases)),
    )
    results = {}
    for number, status in (map(int, line.split()) for line in output.splitlines()):
        results[cases[number]] = RESULTS.get(status, f"status-{status}")
        if status not in (0, UNCOMPILED):  # pytest shows this if the test fails
            print(f"{cases[number]}:", *guest.check(f"tail -n 2 {number}.out").split())
    return results


def run_all(start, program, names, texts):
    """A case that watches the clock has a guest to itself, where time is counted in instructions.

    So its result doesn't depend on the host's load, and its sleeps take no time.
    """
    alone = {
        number: name for number, name in enumerate(names) if needs_own_guest(name, texts[name])
    }
    together = {number: name for number, name in enumerate(names) if number not in alone}
    results = {}
    for cases, at_once, is_counted in ((together, AT_ONCE, False), (alone, 1, True)):
        clock = {"model": MODELS[0], "emulator_options": COUNT_INSTRUCTIONS} if is_counted else {}
        guest = start(is_counted, **clock)
        results |= run_cases(guest, program, cases, at_once)
        guest.kill()
    return results


def test_a_sample(interfaces, texts, guest, riffle, tmp_path):
    functions = {}
    for name, text in texts.items():
        if SAMPLED.match(name) and not needs_own_guest(name, text):
            functions.setdefault(name.partition("/")[0], []).append(name)
    choice = random.Random(SAMPLE_SEED)
    names = [
        name
        for cases in functions.values()
        for name in choice.sample(cases, min(len(cases), SAMPLE_PER_FUNCTION))
    ]
    program = build_for_riffle(riffle, interfaces, names, tmp_path / "riffle")
    results = run_cases(guest, program, dict(enumerate(names)), AT_ONCE)
    hold_to_list(ON_RIFFLE, results, lambda case: case in names)


@whole_suite
def test_all_on_riffle(interfaces, texts, boot, riffle, tmp_path):
    def start(is_counted, **clock):
        # A move takes some milliseconds, which is more than a few cases allow.
        return boot("rerand=off", **clock) if is_counted else boot()

    names = list(filter(CHOSEN.match, texts))
    program = build_for_riffle(riffle, interfaces, names, tmp_path / "riffle")
    hold_to_list(ON_RIFFLE, run_all(start, program, names, texts), CHOSEN.match)


@whole_suite
def test_all_on_linux(interfaces, texts, boot, tmp_path):
    def start(_, **clock):
        peer = boot(os="linux", **clock)
        peer.check("mkdir -p /dev/shm; chmod 1777 /dev/shm")
        return peer

    names = list(filter(CHOSEN.match, texts))
    program = build_for_linux(interfaces, names, tmp_path / "linux")
    hold_to_list(ON_LINUX, run_all(start, program, names, texts), CHOSEN.match)


def test_the_manual_has_the_totals_of_the_lists(texts):
    ours, theirs = read_results(ON_RIFFLE), read_results(ON_LINUX)
    assert ours.keys() == theirs.keys() == texts.keys()
    passable = Counter(part_of(name) for name in texts if theirs[name] == "pass")
    passed = Counter(part_of(name) for name in texts if ours[name] == theirs[name] == "pass")
    manual = (ROOT / "docs" / "posix.md").read_text()
    for part, count in Counter(map(part_of, texts)).items():
        assert f"| {part} | {count} | {passable[part]} | {passed[part]} |" in manual
    assert f"{passed.total():,} of {passable.total():,}" in manual
    assert passed.total() >= LEAST_SHARE * passable.total()

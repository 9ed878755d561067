"""The Open POSIX Test Suite's tests that start no thread. docs/posix.md has the results.

A sample always runs. With RIFFLE_TEST_WHOLE_SUITES=1 so does every test, on Riffle and on Linux.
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
from riffle.bench.runner import COUNT_INSTRUCTIONS
from riffle.building.sources import Source, fetch
from riffle.cc.toolchain import SYSROOT
from riffle.guest.machine import MODELS
from riffle.host import run_quietly
from riffle.paths import ROOT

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

USES_THREADS = re.compile(r"\bpthread_\w+ *\(")
# A case belongs to the first of these that it calls, or else to the parts that Riffle has.
ABSENT_PARTS = {
    "asynchronous I/O": "aio_|lio_",
    "message queues": "mq_",
    "semaphores": "sem_",
    "shared memory objects": "shm_",
    "scheduling policies": "sched_(?!yield)",
    "memory locking": "m(?:un)?lock",
}
PRESENT = "the parts that Riffle has"

DEPENDS_ON_SPEED = re.compile(r"sleep|select|alarm|time|clock")
# These would disturb their neighbours: they take the CPU or all memory.
DISTURBING = re.compile(r"sched_set|mmap/24")
SAMPLED = re.compile(r"sig|kill|raise")
SAMPLE_SEED = 1
SAMPLE_PER_FUNCTION = 4

AT_ONCE = 16
CASE_SECONDS = 200

# The suite's own statuses, and one of ours.
UNCOMPILED = 99
RESULTS = {0: "pass", 1: "fail", 2: "unresolved", 4: "unsupported", 5: "untested"}
RESULTS |= {UNCOMPILED: "uncompiled"} | {128 + number: number.name for number in signal.Signals}

# Some cases take a lock around each line that they print, though they have one thread.
LOCK_FOR_ONE_THREAD = """
#include <sys/types.h>
#define pthread_mutex_t int
#define PTHREAD_MUTEX_INITIALIZER 0
#define pthread_mutex_lock(mutex) 0
#define pthread_mutex_unlock(mutex) 0
"""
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
        wanted = re.compile("/include/|/conformance/interfaces/(?!pthread_)")
        archive.extractall(folder, [member for member in archive if wanted.search(member.name)])
    return next(folder.glob("*/conformance/interfaces"))


@pytest.fixture(scope="module")
def texts(interfaces):
    """Each case's source, less its comments, under a name such as kill/1-1."""
    found = {
        f"{path.parent.name}/{path.stem}": re.sub(r"(?s)/\*.*?\*/", "", path.read_text("latin-1"))
        for path in sorted(interfaces.glob("*/[0-9]*-*[0-9].c"))
    }
    return {name: text for name, text in found.items() if not USES_THREADS.search(text)}


def part_of(name, text):
    for part, calls in ABSENT_PARTS.items():
        if re.match(calls, name) or re.search(rf"\b(?:{calls})\w* *\(", text):
            return part
    return PRESENT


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
            objects[function] = target
    declarations = "".join(f"int {function}();" for function in objects)
    table = [f"case_{n}" if f"case_{n}" in objects else "uncompiled" for n in range(len(names))]
    (folder / "main.c").write_text(DISPATCHER % (UNCOMPILED, declarations, ",".join(table)))
    return ["-w", folder / "main.c", *objects.values()]


def build_for_riffle(riffle, interfaces, names, folder):
    folder.mkdir()
    (folder / "pthread.h").write_text(LOCK_FOR_ONE_THREAD)
    options = [f"--config={SYSROOT / 'guest.cfg'}", f"-I{folder}"]
    result = riffle(
        "cc", *compile_cases(interfaces, names, folder, options), "-o", folder / "cases"
    )
    assert result.status == 0, result
    return folder / "cases"


def build_for_linux(interfaces, names, folder):
    folder.mkdir()
    inputs = compile_cases(interfaces, names, folder, [])
    linux.compile_program(folder / "cases", "-Wl,--unresolved-symbols=ignore-all", *inputs)
    return folder / "cases"


def run_cases(guest, program, cases, at_once):
    """`cases` has each one's name by its number in the program. Returns results by name.

    Each runs in a session of its own, since some signal their whole group.
    """
    guest.put(program, "cases")
    run_one = f"timeout -s KILL {CASE_SECONDS} setsid ./cases $0 >$0.out 2>&1; echo $0 $?"
    output = guest.check(
        f"echo {' '.join(map(str, cases))} | xargs -P {at_once} -n 1 sh -c '{run_one}'",
        timeout=CASE_SECONDS * len(cases),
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
        number: name
        for number, name in enumerate(names)
        if DEPENDS_ON_SPEED.search(texts[name]) or DISTURBING.match(name)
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
        is_steady = SAMPLED.match(name) and not DEPENDS_ON_SPEED.search(text)
        if is_steady and part_of(name, text) == PRESENT:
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

    names = [name for name, text in texts.items() if part_of(name, text) == PRESENT]
    program = build_for_riffle(riffle, interfaces, names, tmp_path / "riffle")
    hold_to_list(ON_RIFFLE, dict.fromkeys(texts, "absent") | run_all(start, program, names, texts))


@whole_suite
def test_all_on_linux(interfaces, texts, boot, tmp_path):
    def start(_, **clock):
        peer = boot(os="linux", **clock)
        peer.check("mkdir -p /dev/shm; chmod 1777 /dev/shm")
        return peer

    program = build_for_linux(interfaces, list(texts), tmp_path / "linux")
    hold_to_list(ON_LINUX, run_all(start, program, list(texts), texts))


def test_the_manual_has_the_totals_of_the_lists(texts):
    ours, theirs = read_results(ON_RIFFLE), read_results(ON_LINUX)
    assert ours.keys() == theirs.keys() == texts.keys()
    parts = {name: part_of(name, text) for name, text in texts.items()}
    passable = Counter(parts[name] for name in parts if theirs[name] == "pass")
    passed = sum(ours[name] == theirs[name] == "pass" for name in parts)
    manual = (ROOT / "docs" / "posix.md").read_text()
    for part, count in Counter(parts.values()).items():
        assert (
            f"| {count} | {passable[part]} | {passed if part == PRESENT else 'Absent'} " in manual
        )
    assert f"{passed} of {passable.total():,}" in manual

"""The Open POSIX Test Suite's tests that start no thread. docs/posix.md has the results.

A sample always runs. With RIFFLE_TEST_WHOLE_SUITES=1 so does every test, on Riffle and on Linux.
"""

import os
import random
import re
import subprocess
import tarfile
from collections import Counter

import pytest

from riffle import linux
from riffle.building.sources import Source, fetch
from riffle.cc.toolchain import SYSROOT
from riffle.host import run_quietly
from riffle.paths import BUILD

SUITE = Source(
    "posixtestsuite",
    "posixtestsuite_1.5.2.orig.tar.gz",
    "15a2185672127cba851d35ec9d538ff6148defdbb75f99c7e9c50aeba0f94757",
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
LEAST_SHARE = 0.95

DEPENDS_ON_SPEED = re.compile(r"sleep|select|alarm|time|clock")
SAMPLED = re.compile(r"sig|kill|raise")
FAIL_ON_LINUX_TOO = {"sigaltstack/9-1", "sigset/6-1", "sigset/7-1", "sigset/8-1"}
SAMPLE_SEED = 1
SAMPLE_PER_FUNCTION = 4

AT_ONCE = 16
CASE_SECONDS = 200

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
    """Returns what to link. A case that doesn't compile aborts."""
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
    table = [
        f"case_{n}" if f"case_{n}" in objects else "(int (*)())abort" for n in range(len(names))
    ]
    (folder / "main.c").write_text(DISPATCHER % (declarations, ",".join(table)))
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


def failures(guest, program, names):
    """Runs each case in a session of its own, since some signal their whole group."""
    guest.put(program, "cases")
    run_one = f"timeout -s KILL {CASE_SECONDS} setsid ./cases $0 >$0.out 2>&1; echo $0 $?"
    # These would disturb their neighbours: they set the clock, or take the CPU or all memory.
    disturbing = re.compile("clock_settime|clock_gettime|sched_set|mmap/24")
    script = ""
    for is_alone, at_once in ((False, AT_ONCE), (True, 1)):
        chosen = [n for n, name in enumerate(names) if bool(disturbing.match(name)) == is_alone]
        numbers = " ".join(map(str, chosen))
        script += f"echo {numbers} | xargs -r -P {at_once} -n 1 sh -c '{run_one}'\n"
    output = guest.check(script, timeout=CASE_SECONDS * len(names))
    statuses = dict(map(int, line.split()) for line in output.splitlines())
    assert len(statuses) == len(names)
    return {
        names[
            number
        ]: f"status {status}: {' '.join(guest.check(f'tail -n 2 {number}.out').split())}"
        for number, status in sorted(statuses.items())
        if status != 0
    }


def test_a_sample_passes(interfaces, texts, guest, riffle, tmp_path):
    functions = {}
    for name, text in texts.items():
        is_steady = SAMPLED.match(name) and not DEPENDS_ON_SPEED.search(text)
        if is_steady and name not in FAIL_ON_LINUX_TOO and part_of(name, text) == PRESENT:
            functions.setdefault(name.partition("/")[0], []).append(name)
    choice = random.Random(SAMPLE_SEED)
    names = [
        name
        for cases in functions.values()
        for name in choice.sample(cases, min(len(cases), SAMPLE_PER_FUNCTION))
    ]
    program = build_for_riffle(riffle, interfaces, names, tmp_path / "riffle")
    assert failures(guest, program, names) == {}


@pytest.mark.skipif(not os.environ.get("RIFFLE_TEST_WHOLE_SUITES"), reason="takes minutes")
def test_nearly_all_that_linux_passes(interfaces, texts, boot, riffle, tmp_path):
    names = list(texts)
    peer = boot(os="linux")
    peer.check("mkdir -p /dev/shm; chmod 1777 /dev/shm")
    theirs = failures(peer, build_for_linux(interfaces, names, tmp_path / "linux"), names)
    peer.kill()

    parts = {name: part_of(name, texts[name]) for name in names}
    present = [name for name in names if parts[name] == PRESENT]
    program = build_for_riffle(riffle, interfaces, present, tmp_path / "riffle")
    ours = failures(boot(), program, present)
    passable = Counter(parts[name] for name in names if name not in theirs)
    passed = Counter(parts[name] for name in present if name not in theirs and name not in ours)
    report = [
        f"{part}: {count} cases, Linux passes {passable[part]}, Riffle {passed[part]} of those"
        for part, count in Counter(parts.values()).items()
    ]
    for system, failed in (("Riffle", ours), ("Linux", theirs)):
        report += [
            f"{system} fails {name}, {failed[name]}" for name in failed if parts[name] == PRESENT
        ]
    (BUILD / "open-posix.txt").write_text("\n".join(report) + "\n")
    assert passed[PRESENT] >= LEAST_SHARE * passable[PRESENT] > 0, report

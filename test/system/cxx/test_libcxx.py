"""A seeded sample of libc++'s own tests. docs/cxx.md has the results.

A handful always runs, and with RIFFLE_TEST_WHOLE_SUITES=1 so does the whole sample. Each case must
end as the list in `expected/` says. RIFFLE_LIBCXX_CASES, a pattern, runs only the cases that match.
"""

import hashlib
import os
import random
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.results import hold_to_list, read_results
from riffle.building.third_party import Recipe, cached_build
from riffle.cc.command_line import CommandLine
from riffle.cc.late_libraries import cxx_folder
from riffle.cc.llvm_libraries import LLVM
from riffle.cc.toolchain import Toolchain
from riffle.paths import CACHE, ROOT, replacing

SUITE = Recipe(
    name="libc++-tests",
    script=Path(__file__).with_name("libcxx_tests.sh"),
    sources=[LLVM],
    parts=("libcxx/test/std", "libcxx/test/support"),
)
LISTING = Path(__file__).with_name("expected") / "libcxx.txt"
OBJECTS = CACHE / "libc++-test-objects"

SAMPLE_SEED = 17
SAMPLE_SIZE = 500
HANDFUL = 12
LEAST_SHARE = 0.95
DEPENDS_ON_SPEED = re.compile(r"thread|time\.clock|atomics")
CASES_A_COPY = 25
CASE_SECONDS = 300
# Some cases resolve their own folder's path, which an ordinary user can't do under /root.
GUEST_FOLDER = "/home/libcxx-cases"

# The suite's own defaults: the latest standard, no optimization, and the experimental parts.
OPTIONS = ["-std=c++26", "-w", "-D_LIBCPP_ENABLE_EXPERIMENTAL"]
# What its lit would find. There is no locale but C's, and no database of time zones.
FEATURES = {
    *("c++26", "c++experimental", "optimization=none", "long_tests", "large_tests"),
    *("clang", "clang-19", "clang-19.1", "gcc-style-warnings", "has-fconstexpr-steps"),
    *("-fsized-deallocation", "-faligned-allocation", "target=x86_64-unknown-unknown-elf"),
    *("stdlib=libc++", "stdlib=llvm-libc++", "libcpp-abi-version=1", "libcpp-hardening-mode=none"),
    *("has-64-bit-atomics", "has-1024-bit-atomics", "has-unix-headers", "can-create-symlinks"),
    *("no-tzdb", "has-no-zdump", "has-no-cxx-module-support"),
}
FEATURE = re.compile(r"(?:[-+=.\w]|\{\{.+?\}\})+")


def is_present(feature):
    """What is between {{ and }} is a regular expression."""
    pieces = re.split(r"\{\{(.+?)\}\}", feature)
    pattern = "".join(f"(?:{it})" if odd % 2 else re.escape(it) for odd, it in enumerate(pieces))
    return any(re.fullmatch(pattern, it) for it in FEATURES)


def holds(condition):
    """Reduces an expression of lit's from the inside out."""
    text = FEATURE.sub(lambda it: str(int(is_present(it[0]))), condition).replace(" ", "")

    def flat(terms):
        return any(
            all((term.count("!") + int(term[-1])) % 2 for term in either.split("&&"))
            for either in re.split(r"\|\||,", terms)
        )

    while "(" in text:
        text = re.sub(r"\(([^()]*)\)", lambda it: str(int(flat(it[1]))), text)
    return flat(text)


def directives(text, keyword):
    """Returns the comma-separated values of those lines whose own condition, if any, holds."""
    lines = re.findall(rf"^\s*//\s*{keyword}(?:\((.*?)\))?:(.*)$", text, re.MULTILINE)
    values = (it for when, line in lines if not when or holds(when) for it in line.split(","))
    return [value.strip() for value in values if value.strip()]


def is_admitted(text):
    is_unsupported = any(map(holds, directives(text, "UNSUPPORTED")))
    return not is_unsupported and all(map(holds, directives(text, "REQUIRES")))


@pytest.fixture(scope="module")
def suite():
    return cached_build(SUITE)


@pytest.fixture(scope="module")
def admitted(suite):
    """The names of the tests that run a program, and whose own lines admit this configuration."""
    return sorted(
        str(path.relative_to(suite / "std")).removesuffix(".pass.cpp")
        for path in (suite / "std").rglob("*.pass.cpp")
        if not path.name.endswith((".compile.pass.cpp", ".link.pass.cpp"))
        and is_admitted(path.read_text(errors="replace"))
    )


@pytest.fixture(scope="module")
def sample(admitted):
    return random.Random(SAMPLE_SEED).sample(admitted, SAMPLE_SIZE)


def compiled(source, options):
    """Returns the object, or None. The library's folder is named by all that it was built from."""
    inputs = repr([Path(cxx_folder()).name, str(source), options])
    target = OBJECTS / f"{hashlib.sha256(inputs.encode()).hexdigest()}.o"
    if not target.exists():
        compiler = Toolchain(CommandLine(options)).compiler(is_cxx=True)
        try:
            with replacing(target) as draft:
                subprocess.run([*compiler, "-c", source, "-o", draft], check=True)
        except subprocess.CalledProcessError:
            return None
    return target


def prepare(suite, name, folder):
    """Fills a case's folder. Returns how often the case may be tried: never, if it didn't build."""
    source = suite / "std" / f"{name}.pass.cpp"
    text = source.read_text(errors="replace")
    folder.mkdir(parents=True)
    for file in directives(text, "FILE_DEPENDENCIES"):
        shutil.copy(source.parent / file, folder)
    own_options = " ".join(directives(text, "ADDITIONAL_COMPILE_FLAGS")).split()
    target = compiled(source, [*OPTIONS, f"-I{suite / 'support'}", *own_options])
    linker = Toolchain(CommandLine([], is_cxx=True))
    if not target or linker.link([str(target), "--strip-all"], str(folder / "case")) != 0:
        return 0
    return 1 + sum(map(int, directives(text, "ALLOW_RETRIES")))


def run_case(guest, name, folder, tries):
    """An ordinary user runs it, as some expect to be refused a file."""
    if not tries:
        return "unbuilt"
    command = f"cd {folder} && su user -c 'timeout -s KILL {CASE_SECONDS} ./case'"
    for _ in range(tries):
        result = guest.run(command, timeout=2 * CASE_SECONDS)
        if result.status == 0:
            return "pass"
    print(f"{name}: {result}")  # pytest shows this if the test fails
    return "fail"


def run_cases(guest, suite, names, scratch):
    OBJECTS.mkdir(exist_ok=True)
    cxx_folder()
    results = {}
    for start in range(0, len(names), CASES_A_COPY):
        batch = names[start : start + CASES_A_COPY]
        folders = [scratch / "cases" / str(number) for number in range(len(batch))]
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            tries = list(pool.map(prepare, [suite] * len(batch), batch, folders))
        guest.put(scratch / "cases", GUEST_FOLDER)
        guest.check(f"chown -R user {GUEST_FOLDER}")
        for name, folder, count in zip(batch, folders, tries, strict=True):
            results[name] = run_case(guest, name, f"{GUEST_FOLDER}/{folder.name}", count)
        guest.check(f"rm -rf {GUEST_FOLDER}")
        shutil.rmtree(scratch / "cases")
    return results


def test_a_handful(suite, sample, guest, tmp_path):
    names = [name for name in sample if not DEPENDS_ON_SPEED.search(name)][:HANDFUL]
    hold_to_list(LISTING, run_cases(guest, suite, names, tmp_path), lambda case: case in names)


@pytest.mark.skipif(not os.environ.get("RIFFLE_TEST_WHOLE_SUITES"), reason="takes minutes")
def test_the_sample(suite, sample, boot, tmp_path):
    is_chosen = re.compile(os.environ.get("RIFFLE_LIBCXX_CASES", "")).search
    names = list(filter(is_chosen, sample))
    hold_to_list(LISTING, run_cases(boot(), suite, names, tmp_path), is_chosen)


def test_the_list_is_the_sample_and_the_manual_has_its_totals(admitted, sample):
    results = read_results(LISTING)
    assert sorted(results) == sorted(sample)
    passed = list(results.values()).count("pass")
    assert passed >= LEAST_SHARE * SAMPLE_SIZE
    manual = " ".join((ROOT / "docs" / "cxx.md").read_text().split())
    assert f"{len(admitted):,} admit" in manual
    assert f"{passed} of the {SAMPLE_SIZE} pass" in manual


@pytest.mark.parametrize(
    ("condition", "is_true"),
    [
        ("c++03", False),
        ("!c++03 && clang", True),
        ("gcc || !(clang && no-tzdb)", False),
        ("target={{(i686|x86_64)}}-{{.+}}-elf && !!clang-19", True),
    ],
)
def test_a_condition_is_read_as_lit_reads_it(condition, is_true):
    assert holds(condition) == is_true

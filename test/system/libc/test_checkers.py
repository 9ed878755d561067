"""-fsanitize=undefined and --coverage."""

import re
import subprocess

import pytest

from riffle.host import find_tool

UNDEFINED = """\
#include <limits.h>
#include <stdbool.h>
#include <string.h>
struct pair { int left, right; };
__attribute__((returns_nonnull)) static int *same(int *p) { return p; }
__attribute__((nonnull)) static int unused(int *p) { return 0; }
int main(int one, char **words) {
    volatile long sink; int table[3] = {0}, *null = one ? 0 : table; char two = 2; bool flag;
    for (int twice = 0; twice < 2; twice++) sink = INT_MAX + one;
    sink = LONG_MIN - one;
    sink = (long long)INT_MIN * one * LLONG_MAX;
    sink = ((__int128)LONG_MAX << 64) * (one + 1);
    sink = (INT_MIN * one) << one;
    sink = one << (one + 31);
    sink = one << -one;
    sink = (INT_MAX * one) << 2;
    sink = (long)&table[one + 3];
    sink = (int)(1e20 * one);
    sink = (short)(1e10f * one);
    sink = (int)(-1e30L * one);
    memcpy(&flag, &two, 1); sink = flag;
    sink = __builtin_ctz(one - 1);
    sink = (long)(null + one);
    sink = (long)same(null) + unused(null);
    sink = *(int *)((char *)table + one);
    { char array[one - 1]; sink = sizeof array; }
    return 0;
}
"""
BRANCHES = """\
#include <sys/wait.h>
#include <unistd.h>
int main(int count, char **words) {
    if (count > 5)
        return 1;
    if (fork() == 0)
        return 0;
    return wait(0) < 0;
}
"""


def build(riffle, tmp_path, source, *options):
    (tmp_path / "main.c").write_text(source)
    result = riffle("cc", *options, "main.c", "-o", "main", timeout=600)
    assert result.status == 0, result
    return tmp_path / "main"


def findings(text):
    lines = re.findall(r"main\.c:\d+:\d+: runtime error: .*", text)
    return [re.sub(r"address 0x\w+", "address", line) for line in lines]


@pytest.mark.parametrize("options", [["-O0"], ["-O2", "--asr=1"]])
def test_undefined_behaviour_is_reported_as_on_the_host(riffle, guest, tmp_path, options):
    guest.put(build(riffle, tmp_path, UNDEFINED, "-w", "-fsanitize=undefined", *options), "main")
    clang = [find_tool("clang-19", "clang-19"), "-w", "-fsanitize=undefined", options[0]]
    subprocess.run([*clang, "main.c", "-o", "host"], cwd=tmp_path, check=True)
    expected = subprocess.run([tmp_path / "host"], capture_output=True, text=True, check=True)
    result = guest.run("./main")
    assert len(findings(expected.stderr)) == 19
    assert (result.status, findings(result.errors)) == (0, findings(expected.stderr))

    result = guest.run("UBSAN_OPTIONS=print_stacktrace=1:halt_on_error=1 ./main")
    assert (result.status, len(findings(result.errors))) == (1, 1)
    assert "    #1 " in result.errors


def test_a_check_that_may_not_recover_ends_the_program(riffle, guest, tmp_path):
    options = ("-w", "-fsanitize=undefined", "-fno-sanitize-recover=all")
    guest.put(build(riffle, tmp_path, UNDEFINED, *options), "main")
    result = guest.run("./main")
    assert (result.status, len(findings(result.errors))) == (1, 1)


@pytest.mark.parametrize("options", [[], ["--asr=1"]])
def test_coverage_adds_up_over_runs_and_forks(riffle, guest, tmp_path, options):
    guest.put(build(riffle, tmp_path, BRANCHES, "--coverage", *options), "main")
    guest.check("./main && ./main")
    guest.get(f"{tmp_path}/main-main.gcda", tmp_path / "main-main.gcda")
    gcov = [find_tool("llvm-cov-19", "llvm-19"), "gcov", "--stdout", "main-main.gcda"]
    listing = subprocess.check_output(gcov, cwd=tmp_path, text=True)
    counts = {int(line): count for count, line in re.findall(r"(\S+): +(\d+):", listing)}
    assert [counts[line] for line in (4, 5, 7, 8)] == ["2", "#####", "2", "2"]

"""Writing, building and running C in the guest, with vi, make and tcc."""

from pathlib import Path

from riffle.paths import BUILD, ROOT

MAKEFILE = """\
objects := $(patsubst %.c,%.o,$(sort $(wildcard *.c)))
answer: $(objects)
\t$(CC) $^ -lm -o $@
"""
MAIN = """\
#include <stdio.h>
double root(double);
int main(void) { printf("%g\\n", root(1764)); return 0; }
"""
ROOT_FUNCTION = "#include <math.h>\ndouble root(double x) { return sqrt(x); }\n"


def test_edit_make_and_run(guest):
    for name, text in (("Makefile", MAKEFILE), ("main.c", MAIN), ("root.c", ROOT_FUNCTION)):
        guest.write(name, text)
    assert guest.check("make -s -j2 && ./answer") == "42\n"

    guest.check("touch -d 2001-01-01 *; vi -c '%s/1764/49/' -c wq main.c")
    commands = guest.check("make").splitlines()
    assert [line.split() for line in commands] == [
        ["cc", "-c", "-o", "main.o", "main.c"],
        ["cc", "main.o", "root.o", "-lm", "-o", "answer"],
    ]
    assert guest.check("./answer; make") == "7\nmake: 'answer' is up to date.\n"


def test_a_mistake_is_reported_with_its_line(guest):
    guest.write("bad.c", "int main(void)\n{ return missing; }\n")
    result = guest.run("make bad")
    assert result.status == 2
    assert "bad.c:2: error: 'missing' undeclared" in result.errors


def test_the_libc_tests_pass_when_tcc_builds_them(guest):
    guest.check("mkdir test")
    guest.put(ROOT / "test" / "check.h", "test/check.h")
    guest.put(Path(__file__).parents[1] / "libc" / "test_libc_patterns.c", "patterns.c")
    assert "passed: glob" in guest.check("cc -D_GNU_SOURCE -I. patterns.c && ./a.out")


def test_tcc_builds_lua(guest):
    guest.put(BUILD / "third-party" / "lua" / "source", "lua")
    result = guest.run("cd lua; cc $(cat options) *.c -o lua")
    assert (result.status, result.errors) == (0, "")
    script = "print(2^0.5, 1 << 62, math.huge, pcall(error, 'caught'))"
    assert guest.check(f'lua/lua -e "{script}"') == guest.check(f'lua -e "{script}"')

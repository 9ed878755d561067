"""`riffle cc --asr` as make would use it, and its programs in the guest."""

import json
import os
import pty
import re
import struct
import subprocess
import sys

import pytest

from harness.placements import typical_gap
from riffle.cc import link_progress

HEADER = """
struct account { int user; char name[20]; long limit; short shell; char *home; long quota; };
void fill(struct account *account);
"""
LIBRARY = """
#include "account.h"
void fill(struct account *account) { *account = (struct account){7, "seven", 8, 9, "/home", 10}; }
"""
PROGRAM = r"""
#include "account.h"
#include <stdio.h>
#define OFFSET(member) (int)((char *)&account.member - (char *)&account)
__attribute__((noinline)) void pause_here(struct account *account)
{
    static struct account *volatile seen;
    seen = account;
}
int main(void)
{
    struct account account;
    fill(&account);
    pause_here(&account);
    printf("%d %s %ld %d %s\n", account.user, account.name, account.limit, account.shell,
           account.home);
    printf("%d %d %d %d\n", OFFSET(user), OFFSET(name), OFFSET(limit), OFFSET(home));
}
"""
FRAMES = r"""
#include <stdio.h>
struct pair { long first, second; };
__attribute__((noinline)) void show_distances(struct pair *pair, char *text, char *frame)
{
    printf("%d %d\n", (int)(text - (char *)pair), (int)(frame - text));
}
int main(int count, char **arguments)
{
    struct pair pair = {count, 42};
    char text[40];
    int length;
    snprintf(text, sizeof text, "run by %s%n", arguments[0], &length);
    show_distances(&pair, text, __builtin_frame_address(0));
    return length != 15;
}
"""
RUNS = 20
VALUES = "7 seven 8 9 /home"
NATURAL_OFFSETS = "0 4 24 40"
SECTION_TABLE_FIELD = 40
SECTION_HEADER_BYTES = 64


@pytest.fixture
def cc(riffle, tmp_path):
    for name, text in {"account.h": HEADER, "library.c": LIBRARY, "main.c": PROGRAM}.items():
        (tmp_path / name).write_text(text)

    def run(*arguments):
        result = riffle("cc", "-O2", *arguments)
        assert result.status == 0, result
        return result.errors

    return run


def test_separate_compiles_and_an_archive_agree_on_layouts(cc, guest, tmp_path):
    cc("--asr-structs", "-MMD", "-c", "main.c", "library.c")
    assert "account.h" in (tmp_path / "main.d").read_text()
    subprocess.run(["llvm-ar-19", "rcs", "libaccount.a", "library.o"], cwd=tmp_path, check=True)

    def link(*options):
        cc("--asr-structs", *options, "main.o", "-L.", "-laccount", "-o", "program")
        guest.put(tmp_path / "program", "program")
        lines = guest.check("./program;" * RUNS).splitlines()
        assert set(lines[::2]) == {VALUES}
        return set(lines[1::2]), (tmp_path / "program").read_bytes()

    layouts, file = link("--asr=1", "--asr-report", "report.json")
    assert len(layouts) > RUNS / 2, "each exec draws its own"
    assert link("--asr=1")[1] == file
    assert link("--asr-pin", "account")[0] == {NATURAL_OFFSETS}
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["structs"]["account"]["outcome"] == "randomized"


def test_each_exec_draws_frames_anew(cc, guest, tmp_path):
    (tmp_path / "frames.c").write_text(FRAMES)

    def distances(*options):
        cc(*options, "frames.c", "-o", "frames")
        guest.put(tmp_path / "frames", "frames")
        lines = guest.check("./frames;" * RUNS).splitlines()
        return [len(set(column)) for column in zip(*map(str.split, lines), strict=True)]

    assert min(distances("--asr", "--bounds", "heap")) > RUNS / 4
    assert distances("--bounds", "heap") == [1, 1]
    # Bounded locals lie far from their frame, but follow its layout.
    assert distances("--asr")[0] > RUNS / 4
    assert distances()[0] == 1


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_gdb_finds_locals_in_each_placement(cc, riffle, tmp_path, level):
    (tmp_path / "frames.c").write_text(FRAMES)
    cc("--asr", "-g", level, "frames.c", "-o", "frames")
    look = ["continue", "up", "print pair", 'printf "text is %s, %d\\n", text, length']
    words = [
        word for it in ("break show_distances", *look, *look, "continue") for word in ("-ex", it)
    ]
    options = ("--boot", "rerand=off", "--put", "frames:/root", "--exec", "./frames; ./frames")
    output = riffle("debug", *options, "--", "-batch", *words).output
    assert output.count("{first = 1, second = 42}") == 2, output
    assert output.count("text is run by ./frames, 15\n") == 2, output


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_gdb_finds_members_in_each_placement(cc, riffle, level):
    cc("--asr-structs", "-g", level, "main.c", "library.c", "-o", "program")
    look = ["continue", "up", "print account", "print/d (long)&account.quota - (long)&account.name"]
    words = [word for it in ("break pause_here", *look * 6, "continue") for word in ("-ex", it)]
    options = ("--boot", "rerand=off", "--put", "program:/root", "--exec", "./program;" * 6)
    output = riffle("debug", *options, "--", "-batch", *words).output
    members = r'user = 7, name = "seven".*, limit = 8, shell = 9, home = \S+ "/home", quota = 10'
    assert len(re.findall(members, output)) == 6, output
    assert len(set(re.findall(r"= (-?\d+)$", output, re.MULTILINE))) > 1, output


def test_the_padding_policy_reaches_structs_and_the_placer(cc, tmp_path):
    def link(policy):
        cc("--asr=1", "--asr-structs", "-g", "--asr-padding", policy, "main.c", "library.c")
        command = ["llvm-dwarfdump-19", "--name=account", "a.out"]
        dump = subprocess.check_output(command, cwd=tmp_path, text=True)
        size = int(re.findall(r"DW_AT_byte_size\s+\((\w+)\)", dump)[0], 16)
        return size, typical_gap(tmp_path / "a.out")

    assert max(link("absolute:0:0")) < 500
    size, gap = link("absolute:1000:1000")
    assert size > 6 * 992
    assert gap >= 1000


def test_mixing_and_mistyping_are_warned_of(cc):
    cc("-c", "library.c")
    warnings = cc("--asr-structs", "--asr-pin", "acount", "main.c", "library.o")
    assert "library.o lacks --asr-structs" in warnings
    assert "--asr-pin acount: this program has no such struct" in warnings


def test_a_corrupt_or_truncated_program_is_refused(cc, guest, tmp_path):
    cc("--asr", "main.c", "library.c", "-o", "program")
    whole = (tmp_path / "program").read_bytes()
    image = bytearray(whole)
    second_section = struct.unpack_from("<Q", image, SECTION_TABLE_FIELD)[0] + SECTION_HEADER_BYTES
    image[second_section : second_section + SECTION_HEADER_BYTES] = b"\x7f" * SECTION_HEADER_BYTES
    for bad in (image, whole[: len(whole) // 2], whole[:-1]):
        guest.write("bad", bytes(bad), 0o755)
        assert guest.check(f"{guest.program('exec_error')} ./bad") == "Exec format error\n"


@pytest.mark.parametrize(
    ("declaration", "reason"),
    [
        ("_Alignas(4 << 20) char area[10];", "alignment is not a power of two up to 2 MiB"),
        ("_Thread_local char area[3L << 29];", "larger than 1 GiB"),
        ("char area[3L << 29];", "larger than 1 GiB"),
        ("char area[33 << 20] = {1};", "and the limit is 33554432"),
    ],
)
def test_the_link_refuses_what_exec_would(riffle, tmp_path, declaration, reason):
    use = "int main(void) { char *volatile pointer = area; return *pointer; }"
    (tmp_path / "bad.c").write_text(f"{declaration}\n{use}\n")
    result = riffle("cc", "--asr", "bad.c", "-o", "bad")
    assert result.status == 1
    [line] = result.errors.splitlines()
    assert line.startswith("riffle: bad could not be placed in the guest: ")
    assert reason in line
    assert not (tmp_path / "bad").exists()


@pytest.mark.parametrize(
    ("expression", "links"),
    [
        ("count * 5.0", 1),
        ("sqrt(count * 25)", 1),
        ("floor(count * 5.5)", 1),
        ("5 + clog(count)", 2),
    ],
)
def test_only_the_maths_that_is_used_is_linked(cc, guest, tmp_path, expression, links):
    """clog calls fmal, which the first link had taken to be spare."""
    (tmp_path / "maths.c").write_text(
        "#include <complex.h>\n#include <math.h>\n"
        f"int main(int count, char **words) {{ return {expression} != 5; }}\n"
    )
    commands = [it for it in cc("-v", "--asr", "maths.c").splitlines() if "link.sh" in it]
    assert len(commands) == links
    assert ("--defsym=sqrt=" in commands[-1]) == (expression == "count * 5.0")
    guest.put(tmp_path / "a.out", "maths")
    guest.check("./maths")


def test_a_long_link_shows_progress_at_a_terminal_only(monkeypatch, capsys):
    monkeypatch.setattr(link_progress, "QUIET_SECONDS", 0)
    with link_progress.showing_progress("program"):
        pass
    assert capsys.readouterr().err == ""

    screen, terminal = pty.openpty()
    with os.fdopen(screen) as shown, os.fdopen(terminal, "w") as errors:
        monkeypatch.setattr(sys, "stderr", errors)
        with link_progress.showing_progress("program"):
            assert re.match(r"riffle: linking program, \d+ s: reading", shown.readline())


@pytest.mark.parametrize(
    "options",
    [
        ["--asr=x"],
        ["--asr-struct"],
        ["--asr-pin", "account"],
        ["--asr-padding", "relative:9:1"],
        ["-no-pie", "--asr"],
    ],
)
def test_a_bad_option_is_named(riffle, options):
    result = riffle("cc", *options)
    assert result.status == 2
    assert options[0] in result.errors
    assert len(result.errors.splitlines()) == 1

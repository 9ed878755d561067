"""The example of docs/components.md, built outside the tree, started, moved and used."""

import re
import shutil

import pytest

from harness.components import layout, status
from riffle.paths import ROOT

UNMIGRATABLE = """\
#include <riffle/component.h>
static union { char *text; long number; } last;
static void start(void) { last.number = 1; }
const struct component component = {.start = start};
"""
UNPLACEABLE = """\
#include <riffle/component.h>
static volatile _Alignas(4 << 20) char area[10];
static void start(void) { area[0] = 1; }
const struct component component = {.start = start};
"""


def test_the_guides_example_keeps_its_totals_across_moves(riffle, boot, tmp_path):
    shutil.copytree(ROOT / "docs/example", tmp_path, dirs_exist_ok=True)
    for arguments in ("--component tally.c manifest -o tally.component", "count.c -o count"):
        result = riffle("cc", *arguments.split(), timeout=600)
        assert (result.status, result.errors) == (0, ""), result
    guest = boot("inspect=on", "rerand=off")
    for name in ("tally.component", "count"):
        guest.put(tmp_path / name, name)

    assert "not running" in guest.run("./count early").errors
    guest.check("service start ./tally.component")
    assert guest.check("./count red green red") == "red 1\ngreen 1\nred 2\n"
    offsets = [layout(guest, "tally")["structs"]["entry"]]
    for total in range(3, 13):
        assert guest.check("rerand --verify tally >/dev/null && ./count red") == f"red {total}\n"
        offsets.append(layout(guest, "tally")["structs"]["entry"])
    assert guest.check("./count green") == "green 2\n"
    assert status(guest)["tally"]["generation"] == 10
    assert any(each != offsets[0] for each in offsets)


def test_gdb_stops_at_a_line_of_the_example_in_each_layout(riffle, tmp_path):
    shutil.copytree(ROOT / "docs/example", tmp_path, dirs_exist_ok=True)
    for arguments in ("--component -g tally.c -o tally.component", "count.c -o count"):
        assert riffle("cc", *arguments.split(), timeout=600).status == 0
    stop = ["continue", 'printf "%lu entries at %p\\n", entry_count, $pc']
    commands = ["break tally.c:call", *stop, *stop, "continue"]
    result = riffle(
        *("debug", "--boot", "rerand=off", "--put", "tally.component:/root"),
        *("--put", "count:/root", "--exec"),
        "service start ./tally.component && ./count a && rerand tally && ./count b",
        *("--", "-batch", *(word for command in commands for word in ("-ex", command))),
    )
    stops = re.findall(r"^(\d) entries at (0x\w+)$", result.output, re.MULTILINE)
    assert [count for count, _ in stops] == ["0", "1"], result
    assert stops[0][1] != stops[1][1]


def test_state_that_cannot_move_is_one_build_error(riffle, tmp_path):
    (tmp_path / "bad.c").write_text(UNMIGRATABLE)
    result = riffle("cc", "--component", "bad.c", timeout=600)
    assert result.status == 1
    assert len(result.errors.splitlines()) == 1, result
    assert "bad.c:2: can't migrate 'last': this union may hold a pointer" in result.errors
    assert not (tmp_path / "bad.component").exists()


def test_a_build_that_is_too_large_for_rm_is_refused(riffle, tmp_path):
    source = UNPLACEABLE.replace("_Alignas(4 << 20) char area[10]", "char area[4 << 20] = {1}")
    (tmp_path / "bad.c").write_text(source)
    result = riffle("cc", "--component", "bad.c", timeout=600)
    assert result.status == 1
    assert "the file has" in result.errors
    assert "and the limit is 4194304" in result.errors
    assert not (tmp_path / "bad.component").exists()


def test_a_build_that_rm_could_not_place_is_refused(riffle, tmp_path):
    (tmp_path / "bad.c").write_text(UNPLACEABLE)
    result = riffle("cc", "--component", "bad.c", timeout=600)
    assert result.status == 1
    assert "bad.component could not be placed in the guest: a section's alignment" in result.errors
    assert not (tmp_path / "bad.component").exists()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("--component", ".c files"),
        ("--component=x one.c", "seed"),
        ("--component -c one.c", "-c"),
        ("--component one.c -lm", "-lm"),
        ("--component one.c -o a+b", "a+b"),
    ],
)
def test_a_bad_argument_is_named(riffle, tmp_path, arguments, named):
    (tmp_path / "one.c").touch()
    result = riffle("cc", *arguments.split())
    assert result.status == 2
    assert named in result.errors


def test_map_draws_the_example(riffle, tmp_path):
    shutil.copytree(ROOT / "docs/example", tmp_path, dirs_exist_ok=True)
    assert riffle("cc", "--component", "tally.c", timeout=600).status == 0
    result = riffle("map", "tally.component", "--struct", "entry", "-o", "map.html")
    assert result.status == 0, result
    page = (tmp_path / "map.html").read_text()
    assert "struct entry" in page
    assert len(set(re.findall(r'data-name="entry_count" data-at="(\w+)"', page))) > 1

    result = riffle("map", "tally.c", "-o", "map.html")
    assert result.status == 2
    assert "tally.c: not a component" in result.errors

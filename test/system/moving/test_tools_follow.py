"""The host's tools follow a program whose code moves."""

import re

GDB_SCRIPT = (
    "./subject & until test -e ready.$!; do sleep 0.1; done; rerand --pid $! $!; kill -USR1 $!"
)


def test_gdb_stops_in_code_that_has_moved(riffle, movable):
    commands = ("break work", "continue", "backtrace", "delete", "continue")
    options = ("--boot", "rerand=off", "--put", f"{movable('subject.c')}:/root")
    words = [word for it in commands for word in ("-ex", it)]
    output = riffle(
        "debug", *options, "--exec", f"{GDB_SCRIPT}; wait", "--", "-batch", *words
    ).output
    assert re.search(r"#0 .*work \(\) at \S*subject.c:\d+\n#1 .* main \(", output), output
    assert "resumed" in output


def test_the_map_shows_code_that_moves_and_data_that_stays(riffle, movable, tmp_path):
    result = riffle("map", movable("subject.c"), "--generations", "3", "-o", "map.html")
    assert result.status == 0, result
    page = (tmp_path / "map.html").read_text()

    def places(name):
        return re.findall(rf'data-name="{name}" data-at="(\w+)"', page)

    assert len(set(places("work"))) == len(places("is_told")) == 3
    assert len(set(places("is_told"))) == 1


def test_the_profile_names_code_that_moves(riffle, movable):
    options = ("--boot", "lifetime=100ms", "--input", movable("subject.c"), "--seconds", "1")
    result = riffle(
        "profile",
        *options,
        "--exec",
        "./subject spin & sleep 1; rerand --pid $!; sleep 0.5; kill $!",
    )
    assert result.status == 0, result
    assert re.search(r"^subject +work ", result.output, re.MULTILINE), result.output

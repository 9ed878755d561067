"""Lua, bzip2 and SQLite at real work, against the same programs on the host."""

import bz2
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from riffle.paths import BUILD

THIRD_PARTY = BUILD / "third-party"
SCHEMA = """
    CREATE TABLE items(id INTEGER PRIMARY KEY, name TEXT, weight REAL);
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 20000)
        INSERT INTO items SELECT n, printf('item-%x', n * 7919 % 1009), n / 8.0 FROM numbers;
    CREATE INDEX by_name ON items(name);
    DELETE FROM items WHERE id % 3 = 0;
    BEGIN; UPDATE items SET weight = 0; ROLLBACK;
    VACUUM;
"""
QUERY = "SELECT name, count(*), sum(weight) FROM items GROUP BY name ORDER BY 3 DESC, 1 LIMIT 50"


def test_lua(guest, tmp_path):
    source = THIRD_PARTY / "lua" / "source"
    options = (source / "options").read_text().split()
    subprocess.run(["cc", *options, *source.glob("*.c"), "-lm", "-o", tmp_path / "lua"], check=True)
    workload = Path(__file__).with_name("workload.lua")
    expected = subprocess.check_output([tmp_path / "lua", workload], cwd=tmp_path, text=True)
    guest.put(workload, "workload.lua")
    assert guest.check("lua workload.lua") == expected


@pytest.mark.parametrize("level", [1, 2, 3])
def test_bzip2_matches_its_own_samples(guest, level):
    plain = (THIRD_PARTY / "bzip2" / "source" / f"sample{level}.ref").read_bytes()
    packed = (THIRD_PARTY / "bzip2" / "source" / f"sample{level}.bz2").read_bytes()
    assert guest.run(f"bzip2 -{level}", stdin=plain).stdout == packed
    assert guest.run("bzcat", stdin=packed).stdout == plain


def test_bzip2_replaces_a_file_and_keeps_its_mode(guest):
    guest.write("text", "text\n" * 1000, mode=0o640)
    assert guest.check("bzip2 text; stat -c '%n %a' *") == "text.bz2 640\n"
    assert bz2.decompress(guest.run("cat text.bz2").stdout) == b"text\n" * 1000


def test_sqlite(guest, tmp_path):
    with closing(sqlite3.connect(":memory:")) as reference:
        reference.executescript(SCHEMA)
        rows = reference.execute(QUERY).fetchall()
    printed = guest.check("sqlite3 -bail items.db", stdin=f"{SCHEMA}{QUERY};".encode())
    assert printed.splitlines() == ["|".join(map(str, row)) for row in rows]

    guest.get("items.db", tmp_path / "items.db")
    with closing(sqlite3.connect(tmp_path / "items.db")) as copy:
        assert copy.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert copy.execute(QUERY).fetchall() == rows


def test_speedtest1_verifies_its_results(guest):
    report = guest.check("speedtest1 --size 1 --verify speed.db")
    assert "integrity_check" in report
    assert "TOTAL" in report
    assert guest.check("sqlite3 speed.db 'PRAGMA integrity_check'") == "ok\n"

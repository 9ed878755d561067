"""The C library answers random questions as glibc does. The program that asks is in differential/.

RIFFLE_TEST_SEEDS=100-199 runs those seeds in place of the usual one.
"""

import os
from pathlib import Path

import pytest

from libc.tolerances import agrees

FIRST, _, LAST = os.environ.get("RIFFLE_TEST_SEEDS", "1").partition("-")
CASES = {
    "real": 40_000,
    "complex": 12_000,
    "numbers": 6000,
    "printf": 6000,
    "scanf": 4000,
    "calendar": 3000,
    "dates": 4000,
    "rand48": 2000,
    "wide": 4000,
    "streams": 2000,
}
DIFFERENCES_SHOWN = 10
GLIBC_LOCALE = Path("/usr/lib/locale/C.utf8")
ZONE_FOLDER = Path("/usr/share/zoneinfo")
# Between them: no summer time, a skipped day, a negative, a half-hour and a two-hour summer time,
# an offset in quarters of an hour, and a rule with a negative time.
ZONES = (
    *("Africa/Abidjan", "Pacific/Apia", "Africa/Casablanca", "Europe/Dublin", "Asia/Kathmandu"),
    *("Australia/Lord_Howe", "Europe/Moscow", "America/New_York", "America/Nuuk"),
    *("America/Sao_Paulo", "Antarctica/Troll", "Etc/UTC"),
)


def answers(guest, family, seed):
    if family in ("calendar", "dates"):
        guest.check("mkdir zones")
        for zone in map(ZONE_FOLDER.joinpath, ZONES):
            guest.put(zone.resolve(), f"zones/{zone.name}")
    return guest.check(f"{guest.program('differential')} {family} {seed} {CASES[family]}")


@pytest.mark.parametrize("family", CASES)
@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_answers_as_glibc_does(guest, guest_with, family, seed):
    linux = guest_with(os="linux")
    linux.check(f"mkdir -p {GLIBC_LOCALE}")
    linux.put(GLIBC_LOCALE / "LC_CTYPE", f"{GLIBC_LOCALE}/LC_CTYPE")
    ours, theirs = (answers(it, family, seed).splitlines() for it in (guest, linux))
    assert len(ours) == len(theirs) == CASES[family]
    wrong = [
        f"Riffle: {our_line}\nglibc:  {their_line}"
        for our_line, their_line in zip(ours, theirs, strict=True)
        if not agrees(family, our_line, their_line)
    ]
    if wrong:
        heading = f"{len(wrong)} differ; RIFFLE_TEST_SEEDS={seed} repeats this"
        pytest.fail("\n".join([heading, *wrong[:DIFFERENCES_SHOWN]]), pytrace=False)

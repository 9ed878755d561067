"""Where a time zone's file is looked for, and what a bad one does."""

from pathlib import Path

import pytest

PARIS = Path("/usr/share/zoneinfo/Europe/Paris")
MIDSUMMER_2020 = 1592697600
IN_PARIS = "2020-06-21 02:00 CEST +0200\n"
IN_UTC = "2020-06-21 00:00 UTC +0000\n"


@pytest.fixture
def local_time(guest):
    yield f"{guest.program('local_time')} {MIDSUMMER_2020}"
    guest.check("rm -rf /etc/localtime /usr/share/zoneinfo")


def test_a_name_is_looked_for_in_zoneinfo(guest, local_time):
    assert guest.check(f"TZ=Europe/Paris {local_time}") == IN_UTC
    guest.check(f"mkdir -p {PARIS.parent}")
    guest.put(PARIS, str(PARIS))
    for name in ("Europe/Paris", ":Europe/Paris", PARIS):
        assert guest.check(f"TZ={name} {local_time}") == IN_PARIS


def test_the_default_is_etc_localtime(guest, local_time):
    assert guest.check(local_time) == IN_UTC
    guest.put(PARIS, "/etc/localtime")
    assert guest.check(local_time) == IN_PARIS
    assert guest.check(f"TZ= {local_time}") == IN_UTC
    assert guest.check(f"date -d @{MIDSUMMER_2020} '+%F %R %Z %z'") == IN_PARIS


def test_a_damaged_file_means_utc(guest, local_time):
    whole = PARIS.read_bytes()
    counts = whole.index(b"TZif", 1) + 20
    damaged = [whole[:size] for size in (0, 30, counts, len(whole) // 2, len(whole) - 1)]
    damaged += [whole[:at] + b"\x7f" + whole[at + 1 :] for at in range(counts, counts + 24, 4)]
    for contents in damaged:
        guest.write("zone", contents)
        assert guest.check(f"TZ=./zone {local_time}") == IN_UTC

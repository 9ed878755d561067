"""rm restarts what can be restarted, panics over what can't, and obeys root alone."""

import re

import pytest

from harness.components import moves, start_cases, status
from riffle.paths import BUILD

STATUS_SYSTEM_FAILED = 125


@pytest.fixture
def supervised(boot):
    guest = boot("inspect=on", "rerand=off")
    start_cases(guest)
    guest.program("ask_cases")
    return guest


def test_a_crashed_or_hung_component_starts_afresh_under_its_endpoint(supervised):
    supervised.check("rerand cases")
    answers = supervised.check("ask_cases moves crash moves hang moves")
    assert answers.split() == ["1", "died", "0", "died", "0"]
    assert status(supervised)["cases"]["restarts"] == 2
    assert re.search(r"cases crashed: it ran an invalid instruction\n.*#0 ", supervised.log)
    assert "cases crashed: it hung" in supervised.log
    supervised.check("rerand --verify cases")


def test_a_crash_loop_backs_off(supervised):
    assert supervised.check("ask_cases crash crash crash crash crash moves").split()[-1] == "0"
    delays = re.findall(r"cases keeps crashing: the next start is in (\d+) ms", supervised.log)
    assert delays == ["50", "100", "200", "400"]


def test_service_stops_starts_and_restarts(supervised):
    supervised.check("service stop cases")
    assert re.search(r"^cases +stopped", supervised.check("service list"), re.MULTILINE)
    assert supervised.run("ask_cases moves").status == 1
    assert "it is not running" in str(supervised.run("rerand cases"))
    supervised.check("service start cases && rerand cases && service restart cases")
    assert supervised.check("ask_cases moves") == "0\n"
    assert "already a component" in supervised.run("service start ./cases.component").errors
    assert "can't do without it" in supervised.run("service stop vfs").errors

    for name in ("uart", "virtio-blk", "virtio-rng"):
        supervised.check(f"service crash {name} && echo text >file && sync && rerand {name}")
        assert status(supervised)[name]["restarts"] == 1


@pytest.mark.parametrize("name", ["vm", "vfs"])
def test_losing_a_component_that_cannot_restart_is_a_panic(riffle, name):
    result = riffle("run", "--boot", "inspect=on", "--exec", f"service crash {name}; sleep 60")
    assert result.status == STATUS_SYSTEM_FAILED
    assert f"{name} crashed: root asked for it" in result.errors


def test_a_damaged_archive_is_refused_and_a_damaged_build_is_passed_over(boot):
    guest = boot("rerand=off")
    archive = (BUILD / "test/migrate/cases.component").read_bytes()
    guest.write("short", archive[: len(archive) // 2])
    guest.write("flawed", archive.replace(b"\x7fELF", b"\x7fELG", 1))

    refused = guest.run("service start ./short")
    assert refused.status == 1
    assert "can't be started" in refused.errors
    guest.check("service start ./flawed")
    guest.check("for i in $(seq 40); do rerand cases >/dev/null || exit; done")
    assert "refused build 0 of cases: it is damaged" in guest.log
    assert all(move["build"] != 0 for move in moves(guest))

"""rm restarts what can be restarted, panics over what can't, and obeys root alone."""

import re

import pytest

from harness.components import start_cases, status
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


def test_a_hang_loop_backs_off(supervised):
    assert supervised.check("ask_cases hang hang moves").split() == ["died", "died", "0"]
    assert "cases keeps crashing: the next start is in 50 ms" in supervised.log


@pytest.mark.parametrize(("heap", "answer"), [("bounds", "died"), ("plain", "1")])
def test_a_moved_components_heap_keeps_its_bounds(boot, heap, answer):
    guest = boot(f"heap={heap}", "rerand=off", model="riffle")
    start_cases(guest)
    ask = guest.program("ask_cases")
    assert guest.check(f"rerand cases >/dev/null && {ask} overflow").split() == [answer]
    if heap == "bounds":
        assert "cases crashed: it touched a heap byte that belongs to no live" in guest.log
        assert guest.check(f"{ask} moves double-free").split() == ["0", "died"]
        assert "cases crashed: double-free" in guest.log


def test_service_returns_once_a_component_that_backs_off_runs_again(supervised):
    for _ in range(5):
        assert "running" in supervised.check("service crash cases && service list cases")
    assert "the next start is in 400 ms" in supervised.log


def test_moves_go_on_while_the_disk_driver_keeps_crashing(boot):
    guest = boot("inspect=on", "rerand=1ms")
    guest.check("for i in 1 2 3 4; do service crash virtio-blk && rerand uart || exit; done")
    assert [row["name"] for row in status(guest).values() if row["rollbacks"]] == []


def test_a_component_that_is_stuck_in_a_call_does_not_stop_the_others_moves(supervised):
    supervised.put(BUILD / "test/migrate/waiter.component", "waiter.component")
    supervised.check("service start ./waiter.component")
    supervised.check("until dmesg | grep -q 'waiter.*about to wait'; do sleep 0.1; done")
    stuck = supervised.run("rerand waiter uart")
    assert stuck.status == 1
    assert "the old instance is stuck in a call" in stuck.output + stuck.errors
    assert status(supervised)["uart"]["generation"] == 1
    supervised.check("service restart cases && rerand waiter")


def test_short_periods_leave_time_for_programs(supervised):
    supervised.check("rerand every 1ms cases uart rm && seq 2000 | sort | wc -l")
    assert status(supervised)["uart"]["generation"] > 0


def test_service_stops_starts_and_restarts(supervised):
    supervised.check("service stop cases")
    assert re.search(r"^cases +stopped", supervised.check("service list"), re.MULTILINE)
    assert supervised.check("service list cases").split()[3:] == ["cases", "stopped", "0"]
    assert supervised.run("service list nobody").status == 2
    assert supervised.run("ask_cases moves").status == 1
    assert "it is not running" in str(supervised.run("rerand cases"))
    supervised.check("service start cases && rerand cases && service restart cases")
    assert supervised.check("ask_cases moves") == "0\n"
    assert "already a component" in supervised.run("service start ./cases.component").errors
    assert "can't do without it" in supervised.run("service stop vfs").errors

    for name in ("uart", "tty", "pci", "virtio-blk", "virtio-rng"):
        supervised.check(f"service crash {name} && echo text >file && sync && rerand {name}")
        assert status(supervised)[name]["restarts"] == 1


@pytest.mark.parametrize("name", ["vm", "vfs"])
def test_losing_a_component_that_cannot_restart_is_a_panic(riffle, name):
    result = riffle("run", "--boot", "inspect=on", "--exec", f"service crash {name}; sleep 60")
    assert result.status == STATUS_SYSTEM_FAILED
    assert f"{name} crashed: root asked for it" in result.errors


def test_a_damaged_archive_is_refused_and_a_whole_one_then_starts(boot):
    guest = boot("rerand=off")
    archive = (BUILD / "test/migrate/cases.component").read_bytes()
    guest.write("short", archive[: len(archive) // 2])
    guest.write("flawed", archive.replace(b"\x7fELF", b"\x7fELG", 1))
    guest.write("whole", archive)

    for name, reason in (("short", "cut short"), ("flawed", "no build, or a damaged one")):
        refused = guest.run(f"service start ./{name}")
        assert refused.status == 1
        assert "can't be started" in refused.errors
        assert reason in refused.errors
    assert guest.run("service start cases").status == 1
    guest.check("service start ./whole && rerand cases")

"""The kernel moves while it runs, and nothing notices."""

import json
import re
from contextlib import closing
from dataclasses import replace

import pytest

from harness.components import moves, status
from harness.guest import MODEL, TIMEOUT_SECONDS
from harness.nmis import NmiStorm
from riffle.audit import kernel_move
from riffle.audit.examination import booted
from riffle.audit.observation import Observation, memory_after, run
from riffle.guest import transfer
from riffle.guest.machine import Configuration, time_limit
from riffle.map.kernel import observe_kernel
from riffle.paths import BUILD

SMALL = Configuration(MODEL, memory=96 << 20, boot_options=["rerand=off"])
CROWD = 3000
STORM_MOVES = 30


@pytest.fixture
def inspected(guest_with):
    return guest_with("inspect=on", "rerand=off")


@pytest.mark.parametrize(
    ("options", "model"),
    [((), MODEL), ((), "stock"), (("isolation=off",), MODEL), (("ptrand=off",), MODEL)],
    ids=["default", "stock", "isolation", "ptrand"],
)
def test_it_moves_and_verifies_under_waiting_processes(boot, options, model):
    guest = boot("rerand=off", *options, model=model)
    command = "rerand --verify kernel kernel kernel && rerand kernel vfs kernel"
    assert guest.check(f"{guest.program('crowd')} 30 '{command}'") == "30 intact\n"
    row = status(guest)["kernel"]
    assert (row["generation"], row["rollbacks"]) == (5, 0)
    move = moves(guest)[-1]
    assert (move["name"], move["outcome"], move["build"]) == ("kernel", "committed", row["build"])
    assert move["objects"] > 30
    assert move["pause_us"] > 0


def test_thousands_of_processes_come_through(boot):
    guest = boot("rerand=off")
    command = f"ulimit -p {2 * CROWD}; {guest.program('crowd')} {CROWD} 'rerand --verify kernel'"
    assert guest.check(command, timeout=5 * TIMEOUT_SECONDS) == f"{CROWD} intact\n"
    assert moves(guest)[-1]["objects"] > CROWD


@pytest.mark.parametrize(
    ("injection", "reason"),
    [("crash", "crashed"), ("hang", "timed out"), ("corrupt", "verification found")],
)
def test_a_failure_rolls_back(inspected, injection, reason):
    before = status(inspected)["kernel"]
    result = inspected.run(f"{inspected.program('crowd')} 9 'rerand --inject {injection} kernel'")
    assert (result.status, result.output) == (1, "9 intact\n"), result
    assert reason in result.errors
    assert not re.search(r"ffff[0-9a-f]{6}", result.errors + inspected.log)
    inspected.check("rerand --verify kernel")
    after = status(inspected)["kernel"]
    assert after["generation"] == before["generation"] + 1
    assert after["rollbacks"] == before["rollbacks"] + 1


def test_a_pointer_to_no_object_stops_the_move_and_is_named(boot, buggy_image):
    guest = boot("rerand=off", boot_image=buggy_image)
    exploit = guest.program("exploit")
    result = guest.run(f"{exploit} toggle-pointer; rerand kernel")
    assert result.status == 1
    assert "stray_pointer: it points to no object" in result.errors
    guest.check(f"{exploit} toggle-pointer; rerand --verify kernel")


def test_moves_and_rollbacks_keep_no_page_tables():
    def tables():
        seen = Observation(machine, qmp)
        return sum(page.address - page.frame == seen.secret for page in seen.kernel_pages)

    configuration = replace(SMALL, boot_options=["rerand=off", "inspect=on"])
    with time_limit(3 * TIMEOUT_SECONDS), booted(configuration) as (machine, qmp):
        before = tables()
        run(machine, "for i in $(seq 40); do rerand kernel; ! rerand --inject crash kernel; done")
        rows = json.loads(run(machine, "rerand status --json"))
        row = next(it for it in rows if it["name"] == "kernel")
        assert (row["generation"], row["rollbacks"]) == (40, 40)
        assert before > 0
        # A leak would be at least one table for each of the 80. Layouts differ by fewer.
        assert tables() - before < 60


def test_nobody_in_the_guest_gets_its_layout_and_only_root_moves_it(inspected):
    before = status(inspected)["kernel"]
    result = inspected.run("rerand layout kernel")
    assert (result.status, result.output) == (2, "")
    assert inspected.run("su user -c 'rerand kernel'").status == 1
    assert status(inspected)["kernel"] == before


def test_functions_variables_and_members_all_get_new_places():
    with time_limit(TIMEOUT_SECONDS), booted(SMALL) as (machine, qmp):
        old = observe_kernel(qmp, 0)
        run(machine, "rerand kernel")
        new = observe_kernel(qmp, 1)
        code = {page.address for page in Observation(machine, qmp).kernel_code}
    assert all(address & -4096 in code for address in new.functions.values())
    assert all(old.functions[name] != address for name, address in new.functions.items())
    assert all(old.variables[name] != address for name, address in new.variables.items())
    for tag in ("process", "component", "space"):
        assert old.structs[tag] != new.structs[tag]


def test_the_audit_sees_an_address_that_a_move_leaves_behind(buggy_image):
    def verdict(command):
        earlier = memory_after(machine, qmp, "true", seconds=0)
        run(machine, f"rerand kernel; {command}")
        old = Observation(machine, qmp)
        after = memory_after(machine, qmp, "rerand kernel", seconds=0)
        return kernel_move.old_kernel(earlier, old, after)

    configuration = replace(SMALL, boot_image=buggy_image)
    with time_limit(2 * TIMEOUT_SECONDS), booted(configuration) as (machine, qmp):
        transfer.put(machine.channel, BUILD / "programs" / "exploit", "/root/exploit")
        holds, detail = verdict("true")
        assert holds, detail
        holds, detail = verdict("./exploit keep-address")
    assert not holds
    assert "and 1 addresses in its old layout" in detail


def test_the_workspace_is_out_of_reach_and_a_panic_names_the_moved_functions(boot, buggy_image):
    guest = boot(boot_image=buggy_image)
    exploit = guest.program("exploit")
    with pytest.raises(pytest.fail.Exception, match="panicked"):
        guest.run(f"rerand kernel; {exploit} workspace")
    assert re.search(r"panic: stray memory access in the kernel\n +#0 stray_write", guest.log)


@pytest.mark.parametrize("options", [[], ["isolation=off"]], ids=["default", "isolation"])
def test_it_moves_in_a_storm_of_nmis(options):
    configuration = replace(SMALL, boot_options=["rerand=off", *options])
    script = (
        f"./busy_calls & for i in $(seq {STORM_MOVES}); do rerand --verify kernel || exit; done; "
        "kill $!; wait $!"
    )
    with time_limit(3 * TIMEOUT_SECONDS), booted(configuration) as (machine, qmp):
        transfer.put(machine.channel, BUILD / "programs" / "busy_calls", "/root/busy_calls")
        with closing(NmiStorm(qmp)) as storm:
            run(machine, script)
        assert storm.count > STORM_MOVES
        rows = json.loads(run(machine, "rerand status --json"))
    assert next(it for it in rows if it["name"] == "kernel")["generation"] == STORM_MOVES


def test_map_draws_it(riffle, tmp_path):
    options = ("--generations", 3, "--struct", "process", "--memory", "96M", "-o", "map.html")
    result = riffle("map", "kernel", *options)
    assert result.status == 0, result
    page = (tmp_path / "map.html").read_text()
    assert len(set(re.findall(r'data-name="_start" data-at="(\w+)"', page))) == 3
    assert "struct process" in page

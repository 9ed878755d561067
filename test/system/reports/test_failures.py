"""Every fatal fault gets a report with a backtrace, which gives no layout away."""

import re
import signal
import subprocess
from pathlib import Path

import pytest

from riffle.guest.backtrace import Annotator
from riffle.paths import ROOT

SOURCE = Path(__file__).with_name("failures.c")
FAULTING_LINE = SOURCE.read_text().partition("the faulting line")[0].count("\n") + 1
OWN_STATUS = 7
# Each way's signal, the start of its report, and the functions that it must have called.
WAYS = {
    "null_write": (signal.SIGSEGV, "null-dereference: the write is at address 0x8", []),
    "null_in_libc": (signal.SIGSEGV, "null-dereference: the read is at address 0x0", ["strlen"]),
    "null_in_assembly": (signal.SIGSEGV, "null-dereference: the read", ["frameless"]),
    "wild": (signal.SIGSEGV, "wild-access: the read is in memory that is not mapped", []),
    "not_canonical": (signal.SIGSEGV, "wild-access: the ", []),
    "read_only": (signal.SIGSEGV, "read-only-write: ", []),
    "no_access": (signal.SIGSEGV, "protected-access: the read", []),
    "null_call": (signal.SIGSEGV, "null-dereference: the call is at address 0x0", []),
    "wild_jump": (signal.SIGSEGV, "wild-jump: ", []),
    "recursion": (signal.SIGSEGV, "stack-overflow: ", ["ping"]),
    "aborts": (signal.SIGABRT, "abort: ", []),
    "asserts": (signal.SIGABRT, "abort: ", ["__assert_func"]),
    "canary": (signal.SIGABRT, "*** stack smashing detected ***: terminated", []),
    "illegal": (signal.SIGILL, "illegal-instruction: ", []),
    "division": (signal.SIGFPE, "division-error: ", []),
    "bus": (signal.SIGBUS, "bus-error: ", []),
    "heap_overflow": (signal.SIGSEGV, "heap-buffer-overflow: the write is 0 bytes after", []),
}
BUILDS = {"asr": ["--asr", "-O1"], "asr-g": ["--asr", "-g"]}
LARGEST_OFFSET = 1 << 24


def functions(errors):
    return re.findall(r"^    #\d+ (?:\S+ )?in ([^\s.]+)", errors, re.MULTILINE)


def check_report(result, way):
    number, headline, callees = WAYS[way]
    assert result.status == 128 + number, result
    assert (
        len(re.findall(rf"^\S+\[\d+\]: {re.escape(headline)}", result.errors, re.MULTILINE)) == 1
    ), result
    names, wanted = functions(result.errors), [*callees, way, "attempt"]
    assert names[: names.index("attempt") + 1][-len(wanted) :] == wanted, result
    assert len(result.errors.splitlines()) < 20, result
    assert all(int(it, 16) < LARGEST_OFFSET for it in re.findall(r"0x(\w+)", result.errors)), result


@pytest.fixture(scope="module")
def placed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("placed")
    for name, options in BUILDS.items():
        command = [ROOT / "tools" / "riffle", "cc", "-D_GNU_SOURCE", *options, SOURCE.name]
        subprocess.run([*command, "-o", folder / name], cwd=SOURCE.parent, check=True)
    return folder


@pytest.mark.parametrize("place", ["", "thread", "child"])
def test_each_fault_is_reported(guest, place):
    for way in WAYS:
        check_report(guest.run(f"ulimit -s 256; {guest.program('failures')} {way} {place}"), way)


def test_a_handlers_backtrace_leads_through_the_interrupted_call(guest):
    for way in ("null_write", "aborts", "wild_jump"):
        result = guest.run(f"{guest.program('failures')} {way} handler")
        check_report(result, way)
        assert re.search(
            r"on_alarm .*read wait_for_alarm main", " ".join(functions(result.errors))
        ), result


def test_a_recursion_is_shown_once(guest):
    result = guest.run(f"{guest.program('failures')} recursion")
    assert re.search(
        r" in p[io]ng\n.* in p[io]ng\n    \.\.\. #\d to #\d repeat\n", result.errors
    ), result
    assert "main" in functions(result.errors)


def test_a_programs_own_handler_wins(guest):
    for way in ("null_write", "aborts", "heap_overflow"):
        result = guest.run(f"{guest.program('failures')} {way} caught")
        assert (result.status, result.errors) == (OWN_STATUS, "")


def test_a_handler_that_has_no_stack_left_hides_nothing(guest):
    command = f"ulimit -s 256; {guest.program('failures')} recursion caught"
    check_report(guest.run(command), "recursion")


def test_the_status_stays_when_nobody_reads_the_report(guest):
    for way in ("null_write", "aborts"):
        failing = (
            f"{{ sleep 0.1; (exec {guest.program('failures')} {way} 2>&1); echo $? >status; }}"
        )
        assert guest.check(f"{failing} | true; cat status") == f"{128 + WAYS[way][0]}\n"


def test_names_are_found_once_the_file_is_out_of_reach(guest):
    result = guest.run(f"cp {guest.program('failures')} copy && ./copy null_write lost")
    check_report(result, "null_write")


def test_an_asr_program_has_names_and_the_host_adds_lines(guest, placed):
    for name in BUILDS:
        guest.put(placed / name, name)
        for way in WAYS:
            check_report(guest.run(f"ulimit -s 256; ./{name} {way}"), way)
    first, second = (guest.run("./asr-g null_write thread").errors for _ in range(2))
    assert re.findall("#.*", first) == re.findall("#.*", second), "the frames tell of a layout"
    assert (
        f" in null_write failures.c:{FAULTING_LINE}\n"
        in Annotator([placed])(first.encode()).decode()
    )


def test_a_program_from_tcc_has_names_and_with_g_lines(guest):
    guest.put(SOURCE, "failures.c")
    guest.check("cc -D_GNU_SOURCE failures.c -o plain && cc -D_GNU_SOURCE -g failures.c -o lines")
    for way in ("null_write", "null_in_libc", "wild_jump", "recursion", "asserts", "heap_overflow"):
        check_report(guest.run(f"ulimit -s 256; ./plain {way}"), way)
    assert (
        f"    #0 in null_write failures.c:{FAULTING_LINE}\n"
        in guest.run("./lines null_write").errors
    )


def test_a_forged_return_address_does_not_reveal_the_load_bias(guest):
    errors = guest.run(f"{guest.program('failures')} forged_return").errors
    assert "    #2 (outside the program)\n" in errors


def test_a_network_peer_learns_only_the_kind(guest):
    for way in ("null_write", "aborts", "heap_overflow"):
        result = guest.run(f"{guest.program('failures')} {way} socket")
        assert result.status == 128 + WAYS[way][0]
        assert re.fullmatch(rf"failures\[\d+\]: {WAYS[way][1].partition(':')[0]}\n", result.errors)


def test_the_user_of_a_set_id_program_gets_names_only_of_a_layout_that_is_gone(guest):
    guest.check(f"cp {guest.program('failures')} /tmp/set-id && chmod 4755 /tmp/set-id")
    alone, forked = (
        guest.run(f"su user -c 'RIFFLE_CHECK=stacks,bad /tmp/set-id heap_overflow {place}'")
        for place in ("", "child")
    )
    guest.check("rm /tmp/set-id")
    check_report(alone, "heap_overflow")
    assert not re.search("0x|allocated", alone.errors), alone
    assert re.fullmatch(r"set-id\[\d+\]: heap-buffer-overflow\n", forked.errors), forked


def test_a_set_id_program_does_not_report_into_a_file_that_it_opened(guest):
    guest.check(f"cp {guest.program('failures')} /tmp/set-id && chmod 4711 /tmp/set-id")
    result = guest.run("chmod 777 . && su user -c '(/tmp/set-id bus 2>&-); echo $?'; cat empty")
    guest.check("rm /tmp/set-id")
    assert result.output == f"{128 + signal.SIGBUS}\n", result


def test_a_program_that_may_not_be_read_gives_no_names(guest):
    guest.check(f"cp {guest.program('failures')} /tmp/unread && chmod 711 /tmp/unread")
    result = guest.run("su user -c '/tmp/unread heap_overflow'")
    guest.check("rm /tmp/unread")
    assert "heap-buffer-overflow" in result.errors and " in " not in result.errors, result

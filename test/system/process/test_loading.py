"""The three kinds of program that exec loads, and processes while pm moves."""

from pathlib import Path

import pytest

PROBE = Path(__file__).with_name("layout_probe.c")
RUNS = 6


@pytest.fixture
def build(guest, riffle, tmp_path):
    """Builds the probe with these options, as ./probe in the guest. Returns the file's bytes."""

    def run(*options):
        result = riffle("cc", *options, PROBE, "-o", "probe")
        assert result.status == 0, result
        guest.put(tmp_path / "probe", "probe")
        return (tmp_path / "probe").read_bytes()

    return run


def layouts(guest):
    """The addresses of main, another function, a variable and the stack, in each of a few runs."""
    lines = guest.check(f"for run in $(seq {RUNS}); do WORD=two ./probe one; done").splitlines()
    rows = [line.split() for line in lines]
    assert [row[4:] for row in rows] == [["one", "two", "2"]] * RUNS
    return [[int(word, 16) for word in row[:4]] for row in rows]


def test_a_plain_program_moves_as_a_whole(guest, build):
    build()
    found = layouts(guest)
    assert len({main for main, _, _, _ in found}) == RUNS
    assert len({(other - main, variable - main) for main, other, variable, _ in found}) == 1


def test_a_fixed_address_program_moves_only_its_stack(guest, build):
    build("-no-pie")
    found = layouts(guest)
    assert len({main for main, _, _, _ in found}) == 1
    assert len({stack for _, _, _, stack in found}) == RUNS


def test_an_asr_program_is_placed_afresh_and_refused_if_cut_short(guest, build):
    image = build("--asr")
    found = layouts(guest)
    assert len({other - main for main, other, _, _ in found}) > RUNS // 2
    assert len({variable - main for main, _, variable, _ in found}) == RUNS

    for size in (64, len(image) // 2, len(image) - 1):
        guest.write("cut", image[:size], 0o755)
        assert guest.check(f"{guest.program('test_execve')} --probe exec ./cut") == "ENOEXEC"


def test_waiters_sleepers_and_stopped_jobs_outlive_moves_of_pm(guest):
    output = guest.check(
        """
        mkfifo go
        (read word < go; exit 7) & waiter=$!
        sleep 1000 & sleeper=$!
        sleep 1000 & stopped=$!
        kill -STOP $stopped
        kill -TERM $stopped
        sleep 1 & napper=$!
        for move in 1 2 3 4 5; do rerand pm > /dev/null || exit; done
        echo now > go; wait $waiter; echo $?
        kill -HUP $sleeper; wait $sleeper; echo $?
        kill -CONT $stopped; wait $stopped; echo $?
        wait $napper; echo $?
        """
    )
    assert output.split() == ["7", "129", "143", "0"]


def test_signals_and_timers_work_while_pm_keeps_moving(guest):
    program = guest.program("test_signals")
    guest.check(
        f"""
        touch moving
        (trap 'rm moving' EXIT; for move in $(seq 10); do rerand pm || exit; done) & mover=$!
        while [ -e moving ]; do
            {program} no_signal_is_lost_in_a_long_rally handlers_leave_the_fpu_as_it_was || exit
        done
        wait $mover
        """
    )

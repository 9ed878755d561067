"""What servers keep in order, or wake in turn, costs about as much an item in a crowd."""

import statistics

import pytest

from riffle.bench import runner, systems, workloads
from riffle.building.build import build

FACTOR = 10
MOST_GROWTH = 1.3
RUNS = 3
LAYOUTS = 20
MOST_SPREAD = 1.25


@pytest.fixture(scope="module")
def counting():
    build("bench_programs")
    with runner.booted(systems.still(), *runner.COUNT_INSTRUCTIONS) as guest:
        guest.copy_in([workloads.program("crowds", for_linux=False)])
        guest.ask("./crowds jobs 1 && sleep 2")
        yield guest


@pytest.mark.parametrize(("kind", "count"), workloads.CROWDS.items())
def test_ten_times_as_many_cost_little_more_each(counting, kind, count):
    def instructions(size):
        before = counting.instructions()
        counting.ask(f"./crowds {kind} {size} && sleep 2")  # until its frames are wiped
        return counting.instructions() - before

    idle = instructions(0)
    # Each run has a layout of its own, which decides how many page tables a fork copies.
    few, many = (
        (statistics.median(instructions(size) for _ in range(RUNS)) - idle) / size
        for size in (count // FACTOR, count)
    )
    print(f"{kind}: {few:.0f} instructions each, and {many:.0f} among {count}")
    assert many <= MOST_GROWTH * few


def test_a_fork_costs_about_the_same_wherever_the_stack_lies(counting):
    """Or the test above would compare two layouts, not two sizes."""
    costs = [int(counting.ask("./crowds jobs 100").split()[1]) for _ in range(LAYOUTS)]
    print("instructions:", sorted(costs))
    cheap, *_, dear = statistics.quantiles(costs, n=8)
    assert dear <= MOST_SPREAD * cheap

"""The command `riffle faults`: prints the table of planted faults against defences."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from riffle.building.build import build
from riffle.errors import RiffleError, UsageError
from riffle.faults.catalogue import FAULTS, Defence, Fault
from riffle.faults.trial import Trials
from riffle.guest.machine import time_limit

SECONDS_A_FAULT = 600
NOTHING = "**nothing**"


def _stoppers(trials: Trials, fault: Fault, place: str) -> Sequence[Defence]:
    before, after = (trials.stoppers(fault, place, moves=it) for it in (False, True))
    if before != after:
        raise RiffleError(f"{fault.name} in the {place}: other defences stop it after a move")
    return tuple(before)


def _rows(trials: Trials, fault: Fault) -> Iterator[list[str]]:
    places: dict[Sequence[Defence], list[str]] = {}
    for place in fault.places:
        places.setdefault(_stoppers(trials, fault, place), []).append(place)
    for stoppers, alike in places.items():
        titles = [it.title for it in stoppers]
        yield [
            fault.title,
            ", ".join(alike),
            titles[0] if titles else NOTHING,
            ", then ".join([*titles[1:], "nothing"]) if titles else "",
        ]


def _print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main(arguments: argparse.Namespace) -> int:
    names = [it.name for it in FAULTS]
    for name in set(arguments.names) - set(names):
        raise UsageError(f"{name}: no such fault; choose from {', '.join(names)}")
    build("images", "planted_faults")
    heads = ["Fault", "In", "Stopped by", "Without that, by"]
    _print_row(heads)
    _print_row(["---"] * len(heads))
    with ExitStack() as stack:
        trials = Trials(stack)
        for fault in FAULTS:
            if fault.name in (arguments.names or names):
                with time_limit(SECONDS_A_FAULT):
                    for row in _rows(trials, fault):
                        _print_row(row)
    return 0

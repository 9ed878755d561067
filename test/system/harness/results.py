"""Holds an outside suite to a committed list, which has a line for each case: `pass  kill/1-1`.

Any difference fails: a regression, a new pass, and a case that appears or vanishes.
"""

from collections.abc import Callable, Mapping
from pathlib import Path

import pytest

from riffle.paths import BUILD, ROOT

FOUND = BUILD / "results"
RESULT_WIDTH = 11
NOTHING = "nothing"


def read_results(listing: Path) -> dict[str, str]:
    """Return each case's result, which is one word."""
    lines = (line.split(maxsplit=1) for line in listing.read_text().splitlines())
    return {case: result for result, case in lines}


def hold_to_list(
    listing: Path, found: Mapping[str, str], was_run: Callable[[str], bool] = lambda _: True
) -> None:
    """If only a sample was run, `was_run` says which of the listed cases belong to it."""
    listed = read_results(listing)
    expected = {case: result for case, result in listed.items() if was_run(case)}
    differences = [
        f"{case}: expected {expected.get(case, NOTHING)}, found {found.get(case, NOTHING)}"
        for case in sorted({*expected, *found})
        if expected.get(case) != found.get(case)
    ]
    if not differences:
        return
    updated = {case: result for case, result in listed.items() if not was_run(case)} | dict(found)
    proposal = FOUND / listing.name
    FOUND.mkdir(exist_ok=True)
    proposal.write_text("".join(f"{updated[it]:{RESULT_WIDTH}} {it}\n" for it in sorted(updated)))
    advice = f"If that is right, copy {proposal} to {listing.relative_to(ROOT)}"
    pytest.fail("\n".join([*differences, f"{advice}, and correct the manual."]), pytrace=False)

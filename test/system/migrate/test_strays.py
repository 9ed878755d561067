"""An address that a move can't convert rolls it back, by name. Nothing else does."""

import pytest

from harness.components import start_cases

OUTSIDE = "it points outside every heap object"
HIDDEN = "it holds an address, but is no pointer"

# In the order of `enum stray`.
REASONS = [
    f"one_based: {OUTSIDE}",
    f"past_the_end: {OUTSIDE}",
    f"far_away: {OUTSIDE}",
    "in_padding: it points into a struct's padding",
    "before_bulk: it points outside its bulk memory",
    f"through_local: {HIDDEN}",
    f"through_union: {HIDDEN}",
    "hashed: it may hold an encoded address",
    f"heap link.cookie: {HIDDEN}",
    "heap strays.c:",
    f"bytes: {HIDDEN}",
    f"arena: {HIDDEN}",
    f"heap link.either: {HIDDEN}",
]
NEAR_A_HEAP_OBJECT = 2  # the first kinds
NEIGHBOURS = 6


def outcomes(guest, kinds, arrays):
    tell = guest.program("tell_cases")
    return [
        guest.check(f"{tell} plant {kind} {array} >/dev/null; rerand cases 2>&1; true")
        for kind in kinds
        for array in arrays
    ]


def test_each_stray_is_named_and_a_supplied_address_is_none(boot):
    guest = boot("rerand=off")
    start_cases(guest)
    said = outcomes(guest, range(1, len(REASONS) + 1), [0])
    assert [text for reason, text in zip(REASONS, said, strict=True) if reason not in text] == []

    tell = guest.program("tell_cases")
    address = guest.check(f"{tell} reveal")
    guest.check(f"{tell} plant 0 0 && {tell} supply {address.strip()} && rerand --verify cases")
    assert guest.check(f"{tell} supplied") == address


@pytest.mark.parametrize("heap", ["pages", "plain"])
def test_a_pointer_beside_an_array_never_follows_a_neighbour(boot, heap):
    guest = boot("rerand=off", f"heap={heap}")
    start_cases(guest)
    said = outcomes(guest, range(1, NEAR_A_HEAP_OBJECT + 1), range(NEIGHBOURS))
    assert [text for text in said if OUTSIDE not in text] == []

"""The host reads all of RAM, and finds no way from there to a shadow stack."""

import re

import pytest

from harness.guest import MODEL, TIMEOUT_SECONDS
from riffle.audit.examination import booted
from riffle.audit.observation import Observation, run
from riffle.audit.snapshot import PAGE, WORD
from riffle.building.build import cached_settings
from riffle.guest.machine import Configuration, time_limit

IMAGE_START = 1 << 40  # below it, a component has only its shadow
WORDS = 1 << 64

pytestmark = pytest.mark.skipif(
    "shadow-stack" in cached_settings()["RIFFLE_WITHOUT"], reason="there are none"
)


def kernel_offset(qmp):
    """The base of GS, while the kernel is idle."""
    while True:
        registers = qmp.monitor("info registers")
        if "HLT=1" in registers:
            return int(re.search(r"GS *=\w+ (\w+)", registers)[1], 16)


def pointers_into(seen, pages):
    places = {page.address for page in pages}
    return [place for place, word in seen.memory.words_near(places) if word & -PAGE in places]


def check_kernel(seen, offset):
    stack = seen.in_kernel["RSP"]
    shadow = [
        it for it in seen.kernel_pages if abs(it.address - (stack + offset) % WORDS) < 4 * PAGE
    ]
    code = {page.address for page in seen.kernel_code}
    holders = {
        place & -PAGE for place, word in seen.memory.words_near(code) if word & -PAGE in code
    }
    assert offset != 0
    assert holders & {page.frame for page in shadow}, "it holds return addresses"
    assert pointers_into(seen, shadow) == []
    assert list(seen.memory.find(WORD.pack(offset))) == []
    return (stack + offset) % WORDS & -PAGE


def check_component(seen, name):
    (root,) = seen.instances(name)
    pages = seen.user_pages(root)
    shadow = [page for page in pages if page.address < IMAGE_START]
    own = {page.frame for page in pages}
    assert shadow
    assert [it for it in pointers_into(seen, shadow) if it & -PAGE in own] == []
    return shadow[-1].address


def test_no_pointer_leads_to_one_and_a_move_draws_another():
    configuration = Configuration(MODEL, 96 << 20, ("rerand=off",))
    places = []
    with time_limit(2 * TIMEOUT_SECONDS), booted(configuration) as (machine, qmp):
        for command in ("true", "rerand kernel vfs"):
            run(machine, command)
            offset = kernel_offset(qmp)
            seen = Observation(machine, qmp)
            places += [check_kernel(seen, offset), check_component(seen, "vfs")]
    assert len(set(places)) == len(places)

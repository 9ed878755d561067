"""Builds this folder's programs as a user would, and puts them in the guest."""

from functools import cache
from pathlib import Path

import pytest

from harness.compiling import compiled
from riffle.building.build import cached_settings


@pytest.fixture(autouse=True)
def only_with_bounds():
    if "bounds" in cached_settings()["RIFFLE_WITHOUT"]:
        pytest.skip("this build leaves the bounds out")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """built("errors.c", "-O2"): the program's path. Each is made once."""

    @cache
    def build(source, *options):
        folder = tmp_path_factory.mktemp("buffers")
        return compiled(Path(__file__).parent, source, folder, "-w", *options)

    return build


@pytest.fixture
def checked(guest_with):
    """A guest with the bounds-MMU."""
    return guest_with(model="riffle")


@pytest.fixture
def stock(guest_with):
    return guest_with(model="stock")

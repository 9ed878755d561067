"""Builds this folder's programs as a user would, and puts them in the guest."""

import subprocess
from functools import cache
from pathlib import Path

import pytest

from harness.processes import RIFFLE
from riffle.building.build import cached_settings

BUILD_SECONDS = 900


@pytest.fixture(autouse=True)
def only_with_bounds():
    if "bounds" in cached_settings()["RIFFLE_WITHOUT"]:
        pytest.skip("this build leaves the bounds out")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """built("errors.c", "-O2"): the program's path. Each is made once."""

    @cache
    def build(source, *options):
        output = tmp_path_factory.mktemp("buffers") / Path(source).stem
        result = subprocess.run(
            [RIFFLE, "cc", "-w", *options, source, "-o", output],
            cwd=Path(__file__).parent,
            capture_output=True,
            text=True,
            timeout=BUILD_SECONDS,
            check=False,
        )
        assert result.returncode == 0, result.stderr
        return output

    return build


@pytest.fixture
def checked(guest_with):
    """A guest with the bounds-MMU."""
    return guest_with(model="riffle")


@pytest.fixture
def stock(guest_with):
    return guest_with(model="stock")

"""The optional ports take long to build, so a test of one runs only if it is asked for.

RIFFLE_TEST_PORTS is `all`, or names with commas between them. Without it, a sample runs.
"""

import os

import pytest

from riffle.ports import catalogue
from riffle.ports.building import trees_of

SAMPLE = "dropbear,ninja"
CHOSEN = os.environ.get("RIFFLE_TEST_PORTS", SAMPLE).split(",")


@pytest.fixture
def files_of():
    """files_of("bash"): the folders that add those ports to a guest, as its setting `added`."""

    def build(*names):
        ports = [] if CHOSEN == ["all"] else [catalogue.find(name) for name in CHOSEN]
        if ports and not set(names) <= {port.name for port in ports}:
            pytest.skip(f"RIFFLE_TEST_PORTS={','.join(names)} runs this")
        return tuple(trees_of([catalogue.find(name) for name in names]))

    return build


@pytest.fixture
def boot_with(boot, files_of):
    """boot_with("bash"): a guest of this test's own with those ports, in which all moves fast."""

    def start(*names, lifetime="1s", **settings):
        return boot("rerand=100ms", f"lifetime={lifetime}", added=files_of(*names), **settings)

    return start

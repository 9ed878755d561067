"""Runs tools/riffle beside the test, for tests that talk to it while it runs."""

import subprocess
from contextlib import contextmanager

from harness.guest import TIMEOUT_SECONDS
from riffle.guest.machine import time_limit
from riffle.paths import ROOT

RIFFLE = ROOT / "tools" / "riffle"


@contextmanager
def started(*arguments, **options):
    """Yield the process, with pipes for input and output. It is killed when the block ends."""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, **options}
    with subprocess.Popen([RIFFLE, *map(str, arguments)], **options) as process:
        try:
            with time_limit(TIMEOUT_SECONDS):
                yield process
        finally:
            process.kill()

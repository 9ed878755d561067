"""Tells a user at a terminal what a long link is doing. A short link says nothing.

It prints whole lines, which mix well with diagnostics and with the other jobs of a parallel make.
"""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from riffle.errors import say

QUIET_SECONDS = 3.0
SECONDS_BETWEEN_LINES = 10.0


@dataclass
class LinkProgress:
    doing: str = "reading its objects"


@contextmanager
def showing_progress(output: str) -> Iterator[LinkProgress]:
    progress = LinkProgress()
    if not sys.stderr.isatty():  # a configure script may take any message for a failure
        yield progress
        return
    start = time.monotonic()
    finished = threading.Event()

    def report() -> None:
        pause = QUIET_SECONDS
        while not finished.wait(pause):
            say(f"linking {output}, {time.monotonic() - start:.0f} s: {progress.doing}")
            pause = SECONDS_BETWEEN_LINES

    reporter = threading.Thread(target=report)
    reporter.start()
    try:
        yield progress
    finally:
        finished.set()
        reporter.join()

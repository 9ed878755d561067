"""A progress bar on standard error. Where that is no terminal, a line now and then."""

import shutil
import sys
import time

from riffle.build import ERASE_LINE

WIDTH = 30
SECONDS_BETWEEN_LINES = 30
SECONDS_PER_MINUTE = 60


class Progress:
    def __init__(self, steps: int) -> None:
        self._steps = max(1, steps)
        self._done = 0
        self._end_of_task = 0
        self._task = ""
        self._started = self._last_line = time.monotonic()

    def begin(self, task: str, steps: int) -> None:
        """Whatever the last task left undone is skipped."""
        self._done = self._end_of_task
        self._end_of_task += steps
        self._task = task
        self._draw()

    def advance(self) -> None:
        self._done += 1
        self._draw()

    def hide(self) -> None:
        """Make way for other output."""
        if sys.stderr.isatty():
            print(end=ERASE_LINE, file=sys.stderr, flush=True)

    def _draw(self) -> None:
        now = time.monotonic()
        share = self._done / self._steps
        minutes, seconds = divmod(int(now - self._started), SECONDS_PER_MINUTE)
        bar = "#" * round(share * WIDTH)
        line = f"[{bar:.<{WIDTH}}] {share:4.0%} {minutes}:{seconds:02} {self._task}"
        if sys.stderr.isatty():
            line = line[: shutil.get_terminal_size().columns - 1]
            print(end=ERASE_LINE + line, file=sys.stderr, flush=True)
        elif now - self._last_line >= SECONDS_BETWEEN_LINES:
            print(line, file=sys.stderr, flush=True)
            self._last_line = now

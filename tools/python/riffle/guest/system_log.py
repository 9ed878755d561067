"""The system log, as it comes from the emulator through a pipe."""

import fcntl
import os
import select
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from riffle.errors import say

LINES_KEPT = 2000


def _open_copy(path: Path) -> BinaryIO:
    """Opening /dev/stderr anew would truncate a file that it is redirected to."""
    for descriptor in (1, 2):
        if path.exists() and os.path.samestat(path.stat(), os.fstat(descriptor)):
            return os.fdopen(os.dup(descriptor), "wb", buffering=0)
    return path.open("wb", buffering=0)


class SystemLog:
    """Keeps the latest lines, and copies all to a file. The caller hands on and closes `input`."""

    def __init__(self, copy: Path | None) -> None:
        self._copy = _open_copy(copy) if copy else None
        self._output, self.input = os.pipe()
        os.set_blocking(self._output, False)
        self._lines: deque[str] = deque(maxlen=LINES_KEPT)
        self._unfinished = b""
        self._has_ended = False
        self._lock = threading.Lock()
        self.reader = threading.Thread(target=self._follow, daemon=True)

    def lines(self) -> list[str]:
        """Whatever the guest logged before it last answered is here, even if `reader` lags."""
        with self._lock:
            self._catch_up()
            return list(self._lines)

    def _follow(self) -> None:
        poll = select.poll()
        poll.register(self._output, select.POLLIN)
        while not self._has_ended:
            poll.poll()
            with self._lock:
                self._catch_up()
        os.close(self._output)
        if self._copy:
            self._copy.close()

    def _catch_up(self) -> None:
        """One read takes all that the pipe holds, so a guest that floods it can't keep us here."""
        if self._has_ended:
            return
        try:
            data = os.read(self._output, fcntl.fcntl(self._output, fcntl.F_GETPIPE_SZ))
        except BlockingIOError:
            return
        *whole, self._unfinished = (self._unfinished + data).split(b"\n")
        for line in whole:
            self._keep(line + b"\n")
        if not data and self._unfinished:
            self._keep(self._unfinished)
        self._has_ended = not data

    def _keep(self, line: bytes) -> None:
        self._lines.append(line.decode(errors="replace").rstrip())
        if self._copy:
            try:
                self._copy.write(line)
            except OSError as error:
                # The guest must not hang because its log can't be saved.
                self._copy.close()
                self._copy = None
                with suppress(OSError):
                    say(f"--log: the rest of the log is not saved: {error.strerror}")

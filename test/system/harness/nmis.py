"""A storm of NMIs, which may strike at any instruction of the kernel."""

import threading
from contextlib import suppress

from riffle.errors import RiffleError
from riffle.guest.qmp import Qmp

GAP_SECONDS = 0.001


class NmiStorm(threading.Thread):
    """It has the connection to itself, until it is stopped or the machine ends."""

    def __init__(self, qmp: Qmp) -> None:
        super().__init__(daemon=True)
        self.count = 0
        self._qmp = qmp
        self._has_ended = threading.Event()
        self.start()

    def run(self) -> None:
        with suppress(RiffleError, OSError):
            while not self._has_ended.wait(GAP_SECONDS):
                self._qmp.execute("inject-nmi")
                self.count += 1

    def close(self) -> None:
        self._has_ended.set()
        self.join()

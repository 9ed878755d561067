"""What the emulator itself says about a run: that a write failed, and why it ended.

This is a QMP monitor of our own, so `--qmp` stays free for the user.
"""

import json
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

POWERED_OFF = "guest-shutdown"
# The other reasons for an end, but for the user's own `quit`.
ACCIDENTS = {"guest-reset": "the guest reset the machine", "host-signal": "the emulator was killed"}


class Monitor:
    """The caller hands on and closes `emulator_end`, and starts `reader`."""

    def __init__(self, on_ready: Callable[[], None], on_failed_write: Callable[[], None]) -> None:
        self._connection, theirs = socket.socketpair()
        self.emulator_end = theirs.detach()
        self.write_error: str | None = None  # the first, in the words of strerror
        self.end_reason: str | None = None
        self.reader = threading.Thread(target=self._follow, daemon=True)
        self._on_ready = on_ready
        self._on_failed_write = on_failed_write
        self._send("qmp_capabilities")

    def resume(self) -> None:
        """Let a machine run that gdb or the user's own monitor has stopped."""
        self._send("cont")

    def close(self) -> None:
        self._connection.close()

    def _send(self, command: str) -> None:
        with suppress(ConnectionError):
            self._connection.sendall(json.dumps({"execute": command}).encode())

    def _follow(self) -> None:
        is_ready = False
        # The last line is cut short if the emulator is killed.
        with suppress(ConnectionError, ValueError), self._connection.makefile("rb") as lines:
            for line in lines:
                message = json.loads(line)
                # It answers only once it has set the machine up.
                if "return" in message and not is_ready:
                    is_ready = True
                    self._on_ready()
                self._note(message.get("event"), message.get("data"))

    def _note(self, event: str | None, details: Any) -> None:
        if event == "SHUTDOWN":
            self.end_reason = details["reason"]
        elif event == "BLOCK_IO_ERROR" and details["operation"] == "write":
            self.write_error = self.write_error or details["reason"]
            self._on_failed_write()

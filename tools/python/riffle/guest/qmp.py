"""A client for QEMU's machine protocol."""

import json
import socket
from pathlib import Path
from typing import Any

from riffle.errors import STATUS_SYSTEM_FAILED, RiffleError


class Qmp:
    """Connect once the guest has said something: by then the socket is there."""

    def __init__(self, path: Path) -> None:
        self._connection = socket.socket(socket.AF_UNIX)
        self._connection.connect(str(path))
        self._lines = self._connection.makefile()
        self.execute("qmp_capabilities")

    def execute(self, command: str, arguments: dict[str, object] | None = None) -> Any:
        request = {"execute": command, "arguments": arguments or {}}
        self._connection.sendall(json.dumps(request).encode())
        for line in self._lines:
            reply = json.loads(line)
            if "error" in reply:
                reason = reply["error"]["desc"]
                raise RiffleError(f"the emulator refused {command}: {reason}", STATUS_SYSTEM_FAILED)
            if "return" in reply:
                return reply["return"]
        raise RiffleError(f"the emulator ended during {command}", STATUS_SYSTEM_FAILED)

    def monitor(self, line: str) -> str:
        """Run a command of the human monitor."""
        return str(self.execute("human-monitor-command", {"command-line": line}))

    def close(self) -> None:
        self._lines.close()
        self._connection.close()

"""The stopped machine, as code that runs inside gdb sees it."""

from collections.abc import Callable
from pathlib import Path

import gdb

ADDRESS_MASK = (1 << 64) - 1


def quietly(command: str) -> None:
    """Show only what goes wrong, such as a breakpoint that can't be moved."""
    output = gdb.execute(f"with confirm off -- {command}", to_string=True)
    for line in output.splitlines():
        if "Error" in line:
            print(line)


def quoted(path: Path) -> str:
    return '"{}"'.format(str(path).replace("\\", "\\\\").replace('"', '\\"'))


def register(name: str) -> int:
    return int(gdb.newest_frame().read_register(name)) & ADDRESS_MASK


def memory(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size))


class Hook(gdb.Breakpoint):
    """A hidden breakpoint, which stops the machine only if its action returns True."""

    def __init__(self, place: str, action: Callable[[], bool | None]) -> None:
        super().__init__(place, internal=True)
        self.action = action

    def stop(self) -> bool:
        return bool(self.action())

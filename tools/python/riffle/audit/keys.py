"""The CPU's protection keys. The monitor doesn't show them, but the emulator's saved state does."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from riffle.audit.paging import Page
from riffle.audit.snapshot import Snapshot
from riffle.guest.qmp import Qmp

CR4_PKU = 1 << 22
CR4_PKS = 1 << 24
FIELD_BYTES = 4


def _register(state: bytes, name: bytes) -> int:
    """A part of the state is its name's length, its name, a version, and then its fields."""
    _, is_there, rest = state.partition(bytes([len(name)]) + name)
    return int.from_bytes(rest[FIELD_BYTES : 2 * FIELD_BYTES], "big") if is_there else 0


class Keys(NamedTuple):
    user: int  # PKRU, or zero if the CPU doesn't heed it
    supervisor: int

    @classmethod
    def read(cls, qmp: Qmp, memory: Snapshot) -> "Keys":
        """While the guest is stopped. The command saves any machine's devices, despite its name."""
        with tempfile.TemporaryDirectory(prefix="riffle-audit-") as scratch:
            file = Path(scratch, "state")
            qmp.execute("xen-save-devices-state", {"filename": str(file), "live": False})
            state = file.read_bytes()
        cr4 = memory.registers["CR4"]
        return cls(
            _register(state, b"cpu/pkru") if cr4 & CR4_PKU else 0,
            _register(state, b"cpu/pkrs") if cr4 & CR4_PKS else 0,
        )

    def close(self, page: Page) -> bool:
        """Whether they keep the page from being read."""
        return bool((self.user if page.user else self.supervisor) >> 2 * page.key & 1)

"""Runs inside gdb: loads the symbols of linked programs, and stops where any program fails.

A failing program tells pm where, before it reports. If the debugger then waits at that instruction,
the program runs it again, so gdb stops just before the fault with every register as it was. Faults
that demand paging, a probe or a handler deals with never get that far.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import gdb

from riffle.debug.machine import Hook, memory, quietly, quoted, register
from riffle.paths import BUILD

PAGE_BYTES = 4096
BUILD_ID_NOTE = re.compile(rb"\x04\0\0\0([\x08-\x14])\0\0\0\x03\0\0\0GNU\0(.{20})", re.DOTALL)
ELF_TYPE_OFFSET = 16
ET_DYN = 3
# Nothing tells of a program's end, so the oldest are forgotten.
PROGRAMS_KEPT = 16
FRAMES_SHOWN = 24
LIBRARY_SOURCES = ("libc/", "lib/base/", "lib/calls/", "newlib/", "musl", "libcxx", "libunwind")


def _identity(first_page: bytes) -> bytes | None:
    """A linked program's build ID is in its first page, in the file and in memory."""
    note = BUILD_ID_NOTE.search(first_page) if first_page.startswith(b"\x7fELF") else None
    return note[2][: note[1][0]] if note else None


def _by_identity(places: Sequence[Path]) -> dict[bytes, Path]:
    """Of two copies, the larger is the one that has not been stripped."""
    paths = (path for place in places for path in (place.rglob("*") if place.is_dir() else [place]))
    found = {}
    for path in sorted(filter(Path.is_file, paths), key=lambda it: it.stat().st_size):
        with path.open("rb") as file:
            if identity := _identity(file.read(PAGE_BYTES)):
                found[identity] = path
    return found


def _once(address: int, stack: int, action: Callable[[], bool | None]) -> None:
    """Act when code gets to the address, with that stack pointer unless it is zero."""

    def arrive() -> bool | None:
        if stack not in (0, register("rsp")):
            return False
        hook.enabled = False
        gdb.post_event(hook.delete)
        return action()

    hook = Hook(f"*{address:#x}", arrive)
    hook.silent = True


class Programs:
    def __init__(self, folder: Path, given: Sequence[Path], ports: Sequence[Path]) -> None:
        self.folder = folder
        self.given = _by_identity(given)
        self.places = [BUILD / "programs", BUILD / "third-party", *ports]
        self.loaded: dict[int, Path] = {}  # by the address of the header
        self.shown: set[tuple[int, int]] = set()
        self.diagnosis: str | None = None
        Hook("debugger_program_mapped", self._on_mapped)
        Hook("debugger_program_failed", self._on_failed)
        gdb.events.stop.connect(self._on_stop)

    @cached_property
    def _known(self) -> dict[bytes, Path]:
        return _by_identity(self.places) | self.given

    def _on_mapped(self) -> None:
        """Loading takes a while, so the system's own programs get symbols only if they fail."""
        header = register("rsi")
        if self.given:
            _once(register("rdi"), 0, lambda: self._load(header, self.given))

    def _load(self, header: int, known: dict[bytes, Path]) -> None:
        try:
            page = memory(header, PAGE_BYTES)
        except gdb.MemoryError:
            return
        path = known.get(_identity(page) or b"")
        if path and header in self.loaded and self.loaded[header].readlink() == path.resolve():
            return
        self._drop(header)  # programs that are not position-independent share one
        if not path:
            return
        # Each instance has a name of its own, by which it is dropped.
        link = self.loaded[header] = self.folder / f"{path.name}-{header:x}"
        link.symlink_to(path.resolve())
        bias = header if page[ELF_TYPE_OFFSET] == ET_DYN else 0
        quietly(f"add-symbol-file {quoted(link)} -o {bias:#x}")
        if len(self.loaded) > PROGRAMS_KEPT:
            self._drop(next(iter(self.loaded)))

    def _drop(self, header: int) -> None:
        if link := self.loaded.pop(header, None):
            quietly(f"remove-symbol-file {quoted(link)}")
            link.unlink()

    def _on_failed(self) -> None:
        instruction, stack, header, diagnosis, is_awaited = map(
            register, ("rdi", "rsi", "rdx", "rcx", "r8")
        )
        if (instruction, stack) in self.shown:  # the user has continued, into the same fault
            self.shown.remove((instruction, stack))
            return
        if stack:
            self.shown.add((instruction, stack))
        _once(instruction, stack, lambda: self._arrive(header, diagnosis))
        gdb.selected_inferior().write_memory(is_awaited, b"\1")

    def _arrive(self, header: int, diagnosis: int) -> bool:
        if header:
            self._load(header, self._known)
        text = (
            gdb.Value(diagnosis).cast(gdb.lookup_type("char").pointer()).string("ascii", "replace")
        )
        self.diagnosis = "".join(filter(str.isprintable, text))
        return True

    def _on_stop(self, _event: gdb.StopEvent) -> None:
        if self.diagnosis is None:
            return
        print(f"\nA program fails here. {self.diagnosis}")
        self.diagnosis = None
        gdb.execute(f"backtrace {FRAMES_SHOWN}")
        gdb.execute(f"frame {_first_own_frame()}")


def _first_own_frame() -> int:
    """Return the level of the innermost frame that has a source line outside the libraries."""
    frame: gdb.Frame | None = gdb.newest_frame()
    for level in range(FRAMES_SHOWN):
        if frame is None:
            break
        table = frame.find_sal().symtab
        if table and not table.filename.removeprefix("./").startswith(LIBRARY_SOURCES):
            return level
        frame = frame.older()
    return 0

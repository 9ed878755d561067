"""Runs inside gdb, and keeps its symbols in step with the machine's layouts.

The placer calls an empty function for each layout that it plans, before any of that code runs, and
rm calls another when it destroys an instance. A hidden breakpoint on each adds or drops a symbol
file, and gdb then moves the user's breakpoints. The boot stub's address is fixed; it places the
kernel and rm, rm places the components, and pm the programs, so each link reveals the next. pm
calls a third whenever it has moved a program's code.

The emulator's breakpoints are on virtual addresses and change no memory. Layouts are spread over
terabytes, so one address space's breakpoint doesn't fire in another.
"""

import os
from itertools import count
from pathlib import Path

import gdb

from riffle.debug.machine import Hook, memory, quietly, quoted, register
from riffle.debug.programs import PROGRAMS_KEPT, Programs
from riffle.debug.symbol_file import PROGRAM_NAME, identify, write_symbol_file
from riffle.paths import BUILD, ROOT

STUB = BUILD / "kernel" / "boot_stub"
REQUEST_BYTES = 56  # of struct placer_request, which opens with its seed
SEED_BYTES = 32
PID_MASK = 0xFFFF_FFFF
SETTINGS = (
    "architecture i386:x86-64",
    "breakpoint pending on",
    "pagination off",
    # To set a breakpoint gdb reads code, which may be in another address space than the CPU's.
    "trust-readonly-sections on",
)
GREETING = """The machine is stopped at power-on. Set breakpoints, then `continue`.
`guest TEXT` types a line into the guest, and continues."""


class Layouts:
    """The symbol files that gdb has, by the seed of their placement."""

    def __init__(self, folder: Path, archives: list[Path]) -> None:
        self.folder = folder
        self.archives = archives
        self.files: dict[bytes, Path] = {}
        self.programs: list[bytes] = []
        self.plans: dict[bytes, tuple[bytes, bytes]] = {}  # each program's file and request
        self.numbers = count(1)
        self.has_stub = True
        quietly(f"add-symbol-file {quoted(STUB)}")

    def on_planned(self) -> None:
        request = memory(register("rdx"), REQUEST_BYTES)
        seed = request[:SEED_BYTES]
        if seed in self.files:  # rm repeats a plan for a backtrace
            return
        build = memory(register("rdi"), register("rsi"))
        name, debuggable = identify(build, self.archives)
        self._drop_stub_once_left()
        path = self.files[seed] = self.folder / f"{name}-{next(self.numbers)}"
        write_symbol_file(path, debuggable, request)
        if name == PROGRAM_NAME and _current_file().startswith(f"{self.folder}/pm-"):
            self.programs.append(seed)
            self.plans[seed] = (debuggable, request)
        quietly(f"add-symbol-file {quoted(path)}")
        self._forget_oldest_program()

    def on_code_moved(self) -> None:
        """The layout of its exec stays, since its parent or its children may still have that."""
        seeds = memory(register("rdi"), 2 * SEED_BYTES)
        seed = seeds[:SEED_BYTES]
        if seed not in self.plans:
            return
        key = seed + str(register("rsi") & PID_MASK).encode()
        debuggable, request = self.plans[seed]
        path = self.folder / f"{PROGRAM_NAME}-{next(self.numbers)}"
        write_symbol_file(path, debuggable, request + seeds[SEED_BYTES:])
        quietly(f"add-symbol-file {quoted(path)}")
        self._drop(key)
        self.files[key] = path
        self.programs = [it for it in self.programs if it not in (seed, key)] + [seed, key]
        self._forget_oldest_program()

    def _forget_oldest_program(self) -> None:
        if len(self.programs) > PROGRAMS_KEPT:
            self._drop(self.programs.pop(0))

    def on_retired(self) -> None:
        self._drop(memory(register("rdi"), SEED_BYTES))

    def _drop(self, seed: bytes) -> None:
        self.plans.pop(seed, None)
        if path := self.files.pop(seed, None):
            quietly(f"remove-symbol-file {quoted(path)}")
            path.unlink()

    def _drop_stub_once_left(self) -> None:
        if self.has_stub and _current_file() != str(STUB.resolve()):
            quietly(f"remove-symbol-file {quoted(STUB)}")
            self.has_stub = False


def _current_file() -> str:
    """Return the name of the symbol file that describes the running code."""
    table = gdb.newest_frame().find_sal().symtab
    return table.objfile.filename or "" if table else ""


class GuestCommand(gdb.Command):
    """Type a line into the guest, and continue.

    Usage: guest TEXT
    It goes to the shell on the console, or with --exec to the command's standard input.
    """

    def __init__(self, keyboard: int) -> None:
        super().__init__("guest", gdb.COMMAND_RUNNING)
        self.keyboard = keyboard

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        os.write(self.keyboard, os.fsencode(f"{argument}\n"))
        gdb.execute("continue", from_tty)


def attach(
    address: str, keyboard: int, archives: list[str], given: list[str], ports: list[str]
) -> None:
    for setting in SETTINGS:
        quietly(f"set {setting}")
    quietly(f"directory {quoted(ROOT)}")
    folder = Path(address).resolve().parent
    layouts = Layouts(folder, [*map(Path, archives)])
    quietly(f"target remote {address}")
    Hook("debugger_layout_planned", layouts.on_planned)
    Hook("debugger_layout_retired", layouts.on_retired)
    Hook("debugger_code_moved", layouts.on_code_moved)
    Programs(folder, [*map(Path, given)], [*map(Path, ports)])
    GuestCommand(keyboard)
    print(GREETING)

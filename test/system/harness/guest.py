"""A booted system that runs one command after another, so that many tests share one boot."""

import os
import posixpath
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from harness.nmis import NmiStorm
from harness.shell import Shell, running_shell
from riffle import linux
from riffle.errors import RiffleError
from riffle.guest import session, transfer
from riffle.guest.machine import (
    MODELS,
    Configuration,
    Machine,
    SystemFailedError,
    TimeLimitError,
    emulator_command,
    time_limit,
)
from riffle.guest.qmp import Qmp
from riffle.paths import BUILD, ROOT

# Only to end a hang: no test may depend on how fast the machine is.
TIMEOUT_SECONDS = float(os.environ.get("RIFFLE_TEST_TIMEOUT", "120"))
MODEL = os.environ.get("RIFFLE_TEST_MACHINE", MODELS[0])
BOOT_DEFAULTS = os.environ.get("RIFFLE_TEST_BOOT", "").split()
HAS_NMI_STORM = bool(os.environ.get("RIFFLE_TEST_NMIS"))
PROGRAM_FOLDER = "/usr/local/bin"
LOG_LINES_SHOWN = 40
OUTPUT_BYTES_SHOWN = 4000


@dataclass(frozen=True)
class Result:
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def output(self) -> str:
        return self.stdout.decode(errors="replace")

    @property
    def errors(self) -> str:
        return self.stderr.decode(errors="replace")

    def __str__(self) -> str:
        output, errors = (text[-OUTPUT_BYTES_SHOWN:] for text in (self.output, self.errors))
        return f"status {self.status}\n--- stdout\n{output}\n--- stderr\n{errors}"


class Guest:
    """Boots at first use, and again after a panic or a hang, which fails only the test at hand.

    The other keywords are the fields of riffle.guest.machine.Configuration.
    """

    def __init__(
        self, *boot_options: str, emulator_options: Sequence[str] = (), **settings
    ) -> None:
        keys = {option.partition("=")[0] for option in boot_options}
        boot_options += tuple(it for it in BOOT_DEFAULTS if it.partition("=")[0] not in keys)
        self.configuration = replace(Configuration(MODEL, boot_options=boot_options), **settings)
        self._emulator_options = emulator_options
        self._machine: Machine | None = None
        self._storm = ExitStack()
        self._programs: set[str] = set()
        self._folder = "/root"
        self._folder_count = 0
        self._folder_exists = True
        self._log: list[str] = []

    def use_fresh_folder(self) -> None:
        """From now on, commands and relative paths start in a new, empty folder."""
        self._folder_count += 1
        self._folder = f"/var/tmp/test-{self._folder_count}"
        self._folder_exists = False

    def run(self, command: str, stdin: bytes = b"", timeout: float = TIMEOUT_SECONDS) -> Result:
        """Run a shell command as root. Whatever it leaves running is then killed."""
        with ExitStack() as stack:
            files = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(3)]
            os.pwrite(files[0].fileno(), stdin, 0)
            streams = session.Streams(*(file.fileno() for file in files))
            try:
                with self._booted(timeout) as machine:
                    command = f"cd {self._folder}; {command}"
                    status = session.execute(machine.channel, command, streams)
            except pytest.fail.Exception as failure:
                failure.msg += f"\n--- so far, {Result(-1, *map(_contents, files[1:]))}"
                raise
            return Result(status, *map(_contents, files[1:]))

    def check(self, command: str, stdin: bytes = b"", timeout: float = TIMEOUT_SECONDS) -> str:
        """Run a command that must succeed, and return its standard output."""
        result = self.run(command, stdin, timeout)
        if result.status != 0:
            pytest.fail(f"{command}\n{result}\n{self._log_tail()}", pytrace=False)
        return result.output

    @contextmanager
    def shell(self, timeout: float = TIMEOUT_SECONDS) -> Iterator[Shell]:
        """Run commands whose daemons stay until the block ends, which must be within `timeout`."""
        with self._booted(timeout) as machine, running_shell(machine.channel) as shell:
            shell.check(f"cd {self._folder}")
            yield shell

    def put(self, source: Path, destination: str) -> None:
        with self._booted() as machine:
            transfer.put(machine.channel, source, posixpath.join(self._folder, destination))

    def get(self, source: str, destination: Path) -> None:
        with self._booted() as machine:
            transfer.get(machine.channel, posixpath.join(self._folder, source), destination)

    def write(self, path: str, contents: str | bytes, mode: int = 0o644) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "file")
            file.write_bytes(contents.encode() if isinstance(contents, str) else contents)
            file.chmod(mode)
            self.put(file, path)

    def program(self, name: str) -> str:
        """Put the program of test/system/**/NAME.c or NAME/ on the PATH, and return its path."""
        path = f"{PROGRAM_FOLDER}/{name}"
        if name not in self._programs:
            self.put(self._built(name), path)
            self._programs.add(name)
        return path

    def _built(self, name: str) -> Path:
        if self.configuration.os != "linux":
            return BUILD / "programs" / name
        program = BUILD / "linux" / f"{name}.{os.getpid()}"
        tests = ROOT / "test" / "system"
        sources = list(tests.rglob(f"{name}.c")) or sorted(tests.rglob(f"{name}/*.c"))
        linux.compile_program(program, "-fno-builtin", *sources)
        return program.replace(program.with_name(name))

    @property
    def log(self) -> str:
        """The system log of the latest boot."""
        return "\n".join(self._machine.log.lines() if self._machine else self._log)

    def power_off(self) -> None:
        """Shut down cleanly, if booted."""
        if self._machine:
            with self._booted() as machine:
                machine.power_off()
            self.kill()

    def kill(self) -> None:
        """Cut the power."""
        if self._machine:
            self._machine.close()
            self._log = self._machine.log.lines()
        self._storm.close()
        self._machine = None
        self._programs.clear()

    @contextmanager
    def _booted(self, timeout: float = TIMEOUT_SECONDS) -> Iterator[Machine]:
        is_new = self._machine is None
        configuration = self.configuration
        is_stormy = (
            is_new and HAS_NMI_STORM and configuration.os != "linux" and not configuration.qmp
        )
        if is_stormy:
            folder = self._storm.enter_context(tempfile.TemporaryDirectory())
            configuration = replace(configuration, qmp=Path(folder, "qmp"))
        if self._machine is None:
            command = [*emulator_command(self.configuration.model), *self._emulator_options]
            self._machine = Machine(configuration, command)
        try:
            with time_limit(timeout), self._machine.explaining_failure():
                if is_new:
                    session.greet(self._machine.channel)
                if is_stormy:
                    qmp = self._storm.enter_context(closing(Qmp(configuration.qmp)))
                    self._storm.callback(NmiStorm(qmp).close)
                if self._folder_count and (is_new or not self._folder_exists):
                    self._make_folder(self._machine)
                yield self._machine
        except (SystemFailedError, TimeLimitError) as error:
            self.kill()
            failure = f"{error}\n{self._log_tail()}"
        except RiffleError:
            if is_new:
                self.kill()
            raise
        else:
            return
        pytest.fail(failure, pytrace=False)

    def _make_folder(self, machine: Machine) -> None:
        with tempfile.TemporaryDirectory() as empty:
            Path(empty).chmod(0o777)
            transfer.put(machine.channel, Path(empty), self._folder)
        self._folder_exists = True

    def _log_tail(self) -> str:
        return "\n".join(["--- system log", *self.log.splitlines()[-LOG_LINES_SHOWN:]])


def _contents(file) -> bytes:
    file.seek(0)
    return file.read()

"""Booted guests that run workloads again and again. Only the guest that is at work has the CPU."""

import shlex
import shutil
import socket
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from riffle import linux
from riffle.bench.model import SERVED_PORT, Input, System, Timing, Workload
from riffle.bench.workloads import program
from riffle.errors import RiffleError
from riffle.guest import session, transfer
from riffle.guest.channel import Frame, strings
from riffle.guest.machine import Machine, TimeLimitError, emulator_command
from riffle.guest.network import HOST_ADDRESS
from riffle.guest.qmp import Qmp
from riffle.images.root import write_root
from riffle.paths import IMAGES

COUNT_INSTRUCTIONS = ("-icount", "shift=0,sleep=off")
HANG_SECONDS = 900
NS_PER_SECOND = 1e9
# A read may find that the last run's read-ahead has fetched a little already.
LEAST_SHARE_FROM_DISK = 0.8
# Debian's shell would run its own applets in place of the programs under test.
SWAP_USERLAND = (
    "cp -a /ports/usr / && rm -r /ports/usr && mv /bin /debian && /debian/busybox mv /ports /bin"
)


class Inputs:
    """Makes each input once, in a scratch folder, whichever threads ask for it."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self._made: dict[Input, Path] = {}
        self._locks: dict[Input, threading.Lock] = {}

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def path_of(self, make: Input) -> Path:
        with self._locks.setdefault(make, threading.Lock()):
            if make not in self._made:
                self._made[make] = make(self.new_folder())
            return self._made[make]


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST_ADDRESS, 0))
        return int(probe.getsockname()[1])


class Guest:
    """Stopped, clock and all, except inside `running`. It ends with the thread that made it."""

    hang_seconds: float = HANG_SECONDS

    def __init__(
        self, system: System, inputs: Inputs, options: Sequence[str] = (), *, serves: bool = False
    ) -> None:
        self.system = system
        self._inputs = inputs
        self._outputs: dict[Workload, bytes] = {}
        self._copied: set[Input] = set()
        self._prepared: set[Workload] = set()
        self._folder = "/mnt" if system.is_linux else "/root"
        self._port = _free_port()
        scratch = inputs.new_folder()
        qmp_path = scratch / "qmp"
        configuration = replace(system.configuration, qmp=qmp_path)
        if serves:
            configuration = replace(configuration, forwards=[(self._port, SERVED_PORT)])
        command = [*emulator_command(configuration.model), *options]
        if system.is_linux:
            configuration = replace(configuration, disk=scratch / "disk")
            linux.make_disk(scratch / "disk")
        elif system.root_bytes:
            configuration = replace(configuration, disk=scratch / "disk")
            write_root(scratch / "disk", IMAGES / "root.list", system.root_bytes)
        if system.is_linux or system.root_bytes:
            command.append("-snapshot")  # as Riffle's usual root disk is
        with ExitStack() as stack:
            stack.callback(shutil.rmtree, scratch)
            self._machine = stack.enter_context(closing(Machine(configuration, command)))
            with self._guarded():
                session.greet(self._machine.channel)
            self.qmp = stack.enter_context(closing(Qmp(qmp_path)))
            self.qmp.execute("stop")
            if system.userland:
                userland = inputs.path_of(system.userland)
                with self.running():
                    transfer.put(self._machine.channel, userland, "/ports")
                    self.execute(SWAP_USERLAND)
            self.close = stack.pop_all().close

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """A signal would reach only the main thread, so a hung guest loses its power instead."""
        deadline = time.monotonic() + self.hang_seconds
        watchdog = threading.Timer(self.hang_seconds, self._machine.cut_power)
        watchdog.daemon = True
        watchdog.start()
        try:
            with self._machine.explaining_failure():
                yield
        except (RiffleError, OSError):
            if time.monotonic() >= deadline:
                raise TimeLimitError(self.hang_seconds) from None
            raise
        finally:
            watchdog.cancel()

    @contextmanager
    def running(self) -> Iterator[None]:
        """After an error the guest is in no known state: close it."""
        with self._guarded():
            self.qmp.execute("cont")
            yield
            self.qmp.execute("stop")

    def execute(self, command: str) -> bytes:
        status, output = session.capture(self._machine.channel, f"cd {self._folder}; {command}")
        if status != 0:
            raise RiffleError(f"`{command}` failed in the guest with status {status}")
        return output

    def ask(self, command: str) -> bytes:
        with self.running():
            return self.execute(command)

    def copy_in(self, inputs: Sequence[Input]) -> None:
        """Of two inputs with one name, the later is laid over the earlier."""
        for make in inputs:
            if make not in self._copied:
                path = self._inputs.path_of(make)
                with self.running():
                    transfer.put(self._machine.channel, path, f"{self._folder}/{path.name}")
                self._copied.add(make)

    def prepare(self, workload: Workload) -> None:
        if workload not in self._prepared:
            self.copy_in(workload.inputs)
            self.ask(workload.setup)
            self._prepared.add(workload)

    def warm_up(self, workload: Workload) -> bytes:
        """Run it once unmeasured, which fills the caches, and return what it printed."""
        if workload not in self._outputs:
            self.prepare(workload)
            with self.running():
                self._outputs[workload] = self.perform(workload)
                self.execute("sync")
        return self._outputs[workload]

    def perform(self, workload: Workload) -> bytes:
        if not workload.client:
            return self.execute(workload.command)
        # init ends whatever a command leaves running, so the shell waits until the client is done.
        channel = self._machine.channel
        command = f"cd {self._folder}; {workload.command} && echo && read -r _"
        channel.send(Frame.EXECUTE, strings(command.encode()))
        awaited = {Frame.OUTPUT, Frame.WANT_INPUT}
        while awaited:
            frame, _ = channel.receive(*awaited, Frame.ERRORS, Frame.EXITED)
            if frame is Frame.EXITED:
                raise RiffleError(f"`{workload.command}` failed in the guest")
            awaited.discard(frame)
        output = workload.client(self._port)
        channel.send(Frame.INPUT, b"")
        while channel.receive(Frame.WANT_INPUT, Frame.ERRORS, Frame.EXITED)[0] is not Frame.EXITED:
            pass
        return output

    def seconds(self, workload: Workload) -> float:
        """Return the time of one run, or of one operation if the guest does the timing."""
        expected = self.warm_up(workload)
        fetched = self._disk_bytes()
        with self.running():
            start = time.perf_counter()
            output = self.perform(workload)
            elapsed = time.perf_counter() - start
        if workload.timing is Timing.HOST:
            if output != expected:
                raise RiffleError(f"`{workload.command}` printed something else this time")
            return elapsed
        operations, nanoseconds = map(int, output.split())
        if self._disk_bytes() - fetched < operations * workload.disk_bytes * LEAST_SHARE_FROM_DISK:
            raise RiffleError(f"`{workload.command}` was served by a cache: give it a larger file")
        return nanoseconds / NS_PER_SECOND / operations

    def peak_bytes(self, workload: Workload) -> int:
        self.copy_in([program("peak_memory", for_linux=self.system.is_linux)])
        return int(self.ask(f"./peak_memory {shlex.quote(f'({workload.command}) >/dev/null')}"))

    def instructions(self) -> int:
        """So far, in every ring. The guest's clock would count idle time too."""
        return int(self.qmp.execute("query-replay")["icount"])

    def _disk_bytes(self) -> int:
        return sum(disk["stats"]["rd_bytes"] for disk in self.qmp.execute("query-blockstats"))


@contextmanager
def scratch_inputs() -> Iterator[Inputs]:
    # After an interrupt, other threads may still be writing there.
    with tempfile.TemporaryDirectory(prefix="riffle-bench-", ignore_cleanup_errors=True) as scratch:
        yield Inputs(Path(scratch))


@contextmanager
def booted(system: System, *options: str) -> Iterator[Guest]:
    """One guest, with any further options for the emulator."""
    with scratch_inputs() as inputs, closing(Guest(system, inputs, options)) as guest:
        yield guest

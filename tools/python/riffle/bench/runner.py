"""One booted guest that runs one workload again and again, and measures each run."""

import shlex
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from riffle import session, transfer
from riffle.bench.suite import Workload
from riffle.errors import RiffleError
from riffle.machine import Configuration, Machine, emulator_command, time_limit
from riffle.paths import BUILD
from riffle.qmp import Qmp

GUEST_FOLDER = "/root"
PEAK_MEMORY = BUILD / "programs" / "peak_memory"
COUNT_INSTRUCTIONS = ("-icount", "shift=0,sleep=off")
HANG_SECONDS = 1800


class Runner:
    """Runs the workload once unmeasured, which warms the caches and gives the right output."""

    def __init__(self, machine: Machine, workload: Workload, inputs: Sequence[Path]) -> None:
        self._machine = machine
        self._workload = workload
        with self._guarded():
            session.greet(machine.channel)
            for path in (*inputs, PEAK_MEMORY):
                transfer.put(machine.channel, path, f"{GUEST_FOLDER}/{path.name}")
        self._execute(workload.setup)
        self.output = self._execute(workload.command)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with time_limit(HANG_SECONDS), self._machine.explaining_failure():
            yield

    def _execute(self, command: str) -> bytes:
        with self._guarded():
            status, output = session.capture(self._machine.channel, command)
        if status != 0:
            raise RiffleError(f"`{command}` failed in the guest with status {status}")
        return output

    def seconds(self) -> float:
        """Return one run's time on the host's clock."""
        start = time.perf_counter()
        if self._execute(self._workload.command) != self.output:
            raise RiffleError(f"`{self._workload.command}` printed something else this time")
        return time.perf_counter() - start

    def peak_bytes(self) -> int:
        command = shlex.quote(f"({self._workload.command}) >/dev/null")
        return int(self._execute(f"./{PEAK_MEMORY.name} {command}"))


@contextmanager
def booted(
    configuration: Configuration, workload: Workload, inputs: Sequence[Path], *options: str
) -> Iterator[Runner]:
    command = [*emulator_command(configuration.model), *options]
    with closing(Machine(configuration, command)) as machine:
        yield Runner(machine, workload, inputs)


def instructions(configuration: Configuration, workload: Workload, inputs: Sequence[Path]) -> int:
    """Count one run's instructions, in every ring. The guest's clock would count idle time too."""
    with tempfile.TemporaryDirectory(prefix="riffle-bench-") as scratch:
        path = Path(scratch, "qmp")
        with (
            booted(
                replace(configuration, qmp=path), workload, inputs, *COUNT_INSTRUCTIONS
            ) as runner,
            closing(Qmp(path)) as qmp,
        ):
            before = qmp.execute("query-replay")["icount"]
            runner.seconds()
            return int(qmp.execute("query-replay")["icount"] - before)

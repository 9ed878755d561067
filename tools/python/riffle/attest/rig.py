"""A device to try things on, for the tests and benchmarks: it has keys, a port and a shell.

The shell lasts as long as the machine, so its programs keep running while a verifier works.
"""

import os
import select
import socket
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from riffle.attest import keys, wire
from riffle.errors import RiffleError
from riffle.guest import session, transfer
from riffle.guest.channel import PAYLOAD_LIMIT, ChannelClosedError
from riffle.guest.machine import Configuration, Machine, emulator_command, time_limit

GUEST_PORT = 7001
HOST = "127.0.0.1"
PROGRAM_FOLDER = "/usr/local/bin"
END_MARK = "the command ended with status "
LOG_LINES_SHOWN = 30


class Rig:
    def __init__(self, machine: Machine, key: Path, port: int, timeout: float) -> None:
        self.machine = machine
        self.key = keys.KeyFile(key)
        self.address = (HOST, port)
        self.timeout = timeout
        self._unread = b""
        shell_input, self._input = os.pipe()
        self._output, shell_output = os.pipe()
        streams = session.Streams(shell_input, shell_output, shell_output)
        self._shell = threading.Thread(target=self._serve, args=(streams,), daemon=True)
        self._shell.start()

    def _serve(self, streams: session.Streams) -> None:
        with suppress(ChannelClosedError, OSError, ValueError):
            session.execute(self.machine.channel, "exec sh", streams)
        os.close(streams.input)
        os.close(streams.output)

    def close(self) -> None:
        self.machine.close()
        os.close(self._input)
        os.close(self._output)
        self._shell.join()

    def link(self) -> wire.Link:
        return wire.Link(self.address, self.timeout)

    def send(self, line: str) -> None:
        """Type a line, for the shell or for the program that it is waiting for."""
        os.write(self._input, f"{line}\n".encode())

    def has_output(self, seconds: float) -> bool:
        return bool(self._unread or select.select([self._output], [], [], seconds)[0])

    def read_line(self) -> str:
        while b"\n" not in self._unread:
            ready = select.select([self._output], [], [], self.timeout)[0]
            data = os.read(self._output, PAYLOAD_LIMIT) if ready else b""
            if not data:
                log = "\n".join(self.machine.log.lines()[-LOG_LINES_SHOWN:])
                raise RiffleError(f"the guest has stopped answering; its log ends\n{log}")
            self._unread += data
        line, self._unread = self._unread.split(b"\n", 1)
        return line.decode(errors="replace")

    def check(self, command: str) -> str:
        """Run a command that must succeed, and return what it printed."""
        self.send(f"{command}\necho {END_MARK}$?")
        output = ""
        while END_MARK not in (line := self.read_line()):
            output += f"{line}\n"
        if not line.endswith(f"{END_MARK}0"):
            raise RiffleError(f"`{command}` failed in the guest:\n{output}{line}")
        return output


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def booted(
    configuration: Configuration, programs: Sequence[Path], timeout: float, *options: str
) -> Iterator[Rig]:
    """The programs are on the PATH, and `options` are the emulator's."""
    with ExitStack() as stack:
        key = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="riffle-")), "key")
        keys.generate(key)
        command = [*emulator_command(configuration.model), *options]
        port = _free_port()
        configuration = replace(configuration, attest_key=key, forwards=((port, GUEST_PORT),))
        machine = stack.enter_context(closing(Machine(configuration, command)))
        with time_limit(timeout), machine.explaining_failure():
            session.greet(machine.channel)
            for program in programs:
                transfer.put(machine.channel, program, f"{PROGRAM_FOLDER}/{program.name}")
        rig = stack.enter_context(closing(Rig(machine, key, port, timeout)))
        with closing(rig.link()) as link:
            hello = wire.message(wire.Kind.HELLO)
            link.patiently(lambda: link.exchange(hello, wire.Kind.TICKET))
        with machine.explaining_failure():
            yield rig

"""Joins each runner to the agent in the guest, which is booted when the first one calls.

interfaces/protocols/hosted.h has the messages. One thread reads the guest and never waits for
anything else, so the guest can always send, and a runner that is stopped holds up no other.
"""

import itertools
import os
import resource
import shlex
import socket
import struct
import threading
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from enum import IntEnum
from pathlib import Path
from queue import SimpleQueue

from riffle.env.fifos import start_fifo_runner
from riffle.env.folders import Folders
from riffle.errors import STATUS_SYSTEM_FAILED, RiffleError
from riffle.guest import session
from riffle.guest.channel import (
    PAYLOAD_LIMIT,
    Channel,
    ChannelClosedError,
    Frame,
    ProtocolError,
    strings,
)
from riffle.guest.machine import Configuration, Machine

HEADER = struct.Struct("<IIq")
STATUS_CANNOT_START = 126
STOP_SECONDS = 60
RECORD_BYTES = 32
FIFO_LIMIT = 256


class Kind(IntEnum):
    PLACE = 1
    RELAY = 6
    FAILED = 9
    GONE = 10
    FIFO = 11


class SharedChannel:
    """Lets many threads send. Once the guest has gone, its reader says so, and the rest don't."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._lock = threading.Lock()

    def send(self, frame: Frame, payload: bytes = b"") -> None:
        with self._lock, suppress(ChannelClosedError, OSError):
            self._channel.send(frame, payload)


def _in_background(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def _listen(folder: Path) -> socket.socket:
    """Go by a descriptor, since the folder's path may be too long for an address."""
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    descriptor = os.open(folder, os.O_PATH)
    try:
        listener.bind(f"/proc/self/fd/{descriptor}/socket")
    finally:
        os.close(descriptor)
    listener.listen(socket.SOMAXCONN)
    return listener


class Switchboard:
    def __init__(
        self, private: Path, folders: Folders, configuration: Configuration, emulator: Sequence[str]
    ) -> None:
        self._folders = folders
        self._configuration = configuration
        self._emulator = emulator
        self._listener = _listen(private)
        self._outboxes: dict[int, SimpleQueue[bytes | None]] = {}
        self._guest: SharedChannel | None = None
        self._thread: threading.Thread | None = None
        self._is_stopping = False
        self._fifo_places = threading.Semaphore(FIFO_LIMIT)
        self.failure: RiffleError | None = None

    def open(self, on_failure: Callable[[], None]) -> None:
        """Call this once the command has inherited our limits: each runner takes a descriptor."""
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        _in_background(self._await_first_call, on_failure)

    def close(self) -> None:
        """Let the guest end what still runs there, and write what that has changed."""
        self._is_stopping = True
        if self._guest:
            _in_background(self._guest.send, Frame.POWER_OFF)
        if self._thread:
            self._thread.join(STOP_SECONDS)
            if self._thread.is_alive():
                message = f"the guest did not shut down in {STOP_SECONDS} s, so its power was cut"
                self.failure = self.failure or RiffleError(message, STATUS_SYSTEM_FAILED)

    def _await_first_call(self, on_failure: Callable[[], None]) -> None:
        """The emulator lasts as long as this thread."""
        first = self._listener.accept()[0]
        self._thread = threading.current_thread()
        try:
            machine = Machine(self._configuration, self._emulator)
            with closing(machine), machine.explaining_failure():
                self._run(machine, first)
        except RiffleError as error:
            self.failure = error
        except OSError as error:
            self.failure = RiffleError(f"the guest failed: {error}", STATUS_SYSTEM_FAILED)
        if self.failure:
            on_failure()

    def _run(self, machine: Machine, first: socket.socket) -> None:
        channel = machine.channel
        session.greet(channel)
        if link := self._folders.link_to_here():
            target, name = map(shlex.quote, link)
            session.capture(channel, f'mkdir -p "$(dirname {name})" && ln -sT {target} {name}')
        channel.send(Frame.START_AGENT)
        self._guest = SharedChannel(channel)
        if self._is_stopping:
            self._guest.send(Frame.POWER_OFF)
        _in_background(self._accept, self._guest, first)
        try:
            while True:
                self._deliver(self._guest, channel.receive(Frame.HOSTED)[1])
        except ChannelClosedError:
            if not self._is_stopping:
                raise
        machine.wait()

    def _deliver(self, guest: SharedChannel, message: bytes) -> None:
        if len(message) < HEADER.size:
            raise ProtocolError(f"a message of {len(message)} bytes")
        kind, number, _ = HEADER.unpack_from(message)
        if outbox := self._outboxes.get(number):
            outbox.put(message)
        elif kind == Kind.FIFO:
            record = message[HEADER.size :][:RECORD_BYTES]
            path = os.fsdecode(message[HEADER.size + RECORD_BYTES :])
            self._outboxes[number] = SimpleQueue()
            self._outboxes[number].put(HEADER.pack(Kind.RELAY, number, 0) + record)
            _in_background(self._serve_fifo, guest, path, number)

    def _serve_fifo(self, guest: SharedChannel, path: str, number: int) -> None:
        """Without a runner the connection ends at once, and the guest takes that as a refusal."""
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        has_place = self._fifo_places.acquire(blocking=False)
        with theirs:
            runner = start_fifo_runner(self._folders, path, theirs) if has_place else None
        self._serve(guest, ours, number)
        if runner:
            runner.wait()
        if has_place:
            self._fifo_places.release()

    def _accept(self, guest: SharedChannel, connection: socket.socket) -> None:
        for number in itertools.count(1):
            _in_background(self._serve, guest, connection, number)
            connection = self._listener.accept()[0]

    def _serve(self, guest: SharedChannel, connection: socket.socket, number: int) -> None:
        outbox = self._outboxes.setdefault(number, SimpleQueue())
        writer = _in_background(self._write, connection, outbox)
        try:
            while message := connection.recv(PAYLOAD_LIMIT):
                kind, _, value = HEADER.unpack_from(message)
                rest = message[HEADER.size :]
                rest = self._place(rest) if kind == Kind.PLACE else rest
                guest.send(Frame.HOSTED, HEADER.pack(kind, number, value) + rest)
        except OSError as error:
            reason = f"can't reach the guest: {error.strerror}".encode()
            outbox.put(HEADER.pack(Kind.FAILED, number, STATUS_CANNOT_START) + reason)
        finally:
            del self._outboxes[number]
            guest.send(Frame.HOSTED, HEADER.pack(Kind.GONE, number, 0))
            outbox.put(None)
            writer.join()
            connection.close()

    def _place(self, paths: bytes) -> bytes:
        program, folder = map(os.fsdecode, paths.split(b"\0")[:2])
        in_guest = (self._folders.program(program), self._folders.working_folder(folder))
        return strings(*map(os.fsencode, in_guest))

    @staticmethod
    def _write(connection: socket.socket, outbox: SimpleQueue[bytes | None]) -> None:
        with suppress(OSError):  # the runner has gone, which its reader sees too
            while message := outbox.get():
                connection.send(message)

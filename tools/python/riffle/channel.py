"""The host's end of the channel to init. userland/init/protocol.h describes the frames."""

import socket
import struct
from enum import IntEnum

VERSION = 1
PAYLOAD_LIMIT = 65536
HEADER = struct.Struct("<II")
NUMBER = struct.Struct("<I")
ENTRY = struct.Struct("<qI")
WINDOW = struct.Struct("<HH")


class Frame(IntEnum):
    HELLO = 1
    DONE = 2
    FAILED = 3
    POWER_OFF = 4
    PUT = 5
    GET = 6
    ENTRY = 7
    DATA = 8
    EXECUTE = 9
    SHELL = 10
    WANT_INPUT = 11
    INPUT = 12
    OUTPUT = 13
    ERRORS = 14
    CLOSE_OUTPUT = 15
    CLOSE_ERRORS = 16
    EXITED = 17


class ChannelClosedError(Exception):
    """The machine has stopped."""


class ProtocolError(Exception):
    """The guest sent what it shouldn't have."""


def strings(*texts: bytes) -> bytes:
    return b"".join(text + b"\0" for text in texts)


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        # False once an exception has cut a frame short, after which nothing more can be sent.
        self.in_step = True

    def send(self, frame: Frame, payload: bytes = b"") -> None:
        self.in_step = False
        try:
            self.connection.sendall(HEADER.pack(frame, len(payload)) + payload)
        except ConnectionError as error:
            raise ChannelClosedError from error
        self.in_step = True

    def receive(self, *expected: Frame) -> tuple[Frame, bytes]:
        kind, size = HEADER.unpack(self._read(HEADER.size))
        if kind not in expected or size > PAYLOAD_LIMIT:
            raise ProtocolError(f"an unexpected frame, of type {kind} and {size} bytes")
        return Frame(kind), self._read(size)

    def drain(self) -> None:
        """Discard whatever comes, until the machine stops."""
        try:
            while True:
                self._read(PAYLOAD_LIMIT)
        except ChannelClosedError:
            return

    def _read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            try:
                part = self.connection.recv(size - len(data))
            except ConnectionError as error:
                raise ChannelClosedError from error
            if not part:
                raise ChannelClosedError
            data += part
        return bytes(data)


def number_in(payload: bytes) -> int:
    if len(payload) != NUMBER.size:
        raise ProtocolError(f"a number of {len(payload)} bytes")
    return int(NUMBER.unpack(payload)[0])

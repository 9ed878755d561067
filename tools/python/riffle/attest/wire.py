"""Messages to and from a device, as in interfaces/protocols/attest.h. No answer is trusted here."""

import socket
import struct
import time
from collections.abc import Callable
from enum import IntEnum
from typing import TypeVar

from riffle.errors import STATUS_FAILED, RiffleError

STATUS_UNREACHABLE = 3
MAGIC = b"RFAT"
VERSION = 1
HEADER = struct.Struct("<4sHHQ")
LONGEST_ANSWER = 1 << 20
NAME_BYTES = 24
LONGEST_WAIT_SECONDS = 600
PATIENCE_SECONDS = 10  # with a device that is starting, or busy
RETRY_SECONDS = 0.1

Result = TypeVar("Result")


class Kind(IntEnum):
    HELLO = 1
    TICKET = 2
    REFUSAL = 3
    CHALLENGE = 4
    REPORT = 5
    RESUME = 6
    RELEASE = 7
    PATH_REPORT = 9
    PATH_CHALLENGE = 10


class Reason(IntEnum):
    MALFORMED = 1
    VERSION = 2
    NO_KEY = 3
    FORGED = 4
    STALE = 5
    BUSY = 6
    NO_ENGINE = 7
    NOT_OFFERED = 8
    CUT_OFF = 9
    REPEATED = 10
    OTHER_PROGRAM = 11


EXPLANATIONS = {
    Reason.MALFORMED: "it is malformed",
    Reason.VERSION: "the device speaks another version of the protocol",
    Reason.NO_KEY: "the device has no key; boot it with --attest-key",
    Reason.FORGED: "the device has another key",
    Reason.STALE: "it is stale",
    Reason.BUSY: "the device is busy with another verifier",
    Reason.NO_ENGINE: "the device has no path engine, which only --machine riffle has",
    Reason.NOT_OFFERED: "that program is not on offer; run attest-offer on the device",
    Reason.CUT_OFF: "the program did not end in time; see --timeout",
    Reason.REPEATED: "that run has been made already, and its answer was tampered with",
    Reason.OTHER_PROGRAM: "what the device offers can't be laid out as that --asr program",
}
PASSING = (Reason.STALE, Reason.BUSY, Reason.NOT_OFFERED)


class UnreachableError(RiffleError):
    def __init__(self, message: str) -> None:
        super().__init__(message, STATUS_UNREACHABLE)


class ClosedError(UnreachableError):
    """The emulator accepts a connection, and then closes it, while the guest isn't listening."""


class RefusedError(RiffleError):
    def __init__(self, reason: Reason) -> None:
        is_unreachable = reason in (*PASSING, Reason.NO_ENGINE)
        super().__init__(
            f"the request was refused: {EXPLANATIONS[reason]}",
            STATUS_UNREACHABLE if is_unreachable else STATUS_FAILED,
        )
        self.reason = reason


class BadAnswerError(RiffleError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"the answer is refused: {problem}")


def header(kind: Kind, body_size: int) -> bytes:
    return HEADER.pack(MAGIC, VERSION, kind, HEADER.size + body_size)


def message(kind: Kind, body: bytes = b"") -> bytes:
    return header(kind, len(body)) + body


class Link:
    """A connection to a device, which is made when it is first needed, and again if it closes."""

    def __init__(self, address: tuple[str, int], timeout: float) -> None:
        self.timeout = timeout
        self._address = address
        self._socket: socket.socket | None = None

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def _receive(self, connection: socket.socket, size: int, deadline: float) -> bytes:
        data = bytearray()
        while len(data) < size:
            connection.settimeout(max(deadline - time.monotonic(), RETRY_SECONDS))
            piece = connection.recv(size - len(data))
            if not piece:
                raise ConnectionResetError
            data += piece
            if len(data) < size and time.monotonic() > deadline:
                raise TimeoutError
        return bytes(data)

    def transfer(self, request: bytes) -> bytes:
        """Send a whole message, and return the whole answer."""
        deadline = time.monotonic() + self.timeout
        place = "{}:{}".format(*self._address)
        try:
            self._socket = self._socket or socket.create_connection(self._address, self.timeout)
            self._socket.sendall(request)
            start = self._receive(self._socket, HEADER.size, deadline)
            magic, _, _, size = HEADER.unpack(start)
            if magic != MAGIC or not HEADER.size <= size <= LONGEST_ANSWER:
                raise UnreachableError(f"what answers at {place} is not Riffle's attestation")
            return start + self._receive(self._socket, size - HEADER.size, deadline)
        except (ConnectionResetError, BrokenPipeError):
            self.close()
            raise ClosedError(
                f"{place} closed the connection: the device has no --attest-key, or is restarting"
            ) from None
        except OSError as error:
            self.close()
            reason = error.strerror or f"no answer in {self.timeout:g} s"
            raise UnreachableError(f"{place}: {reason}") from None

    def exchange(self, request: bytes, expected: Kind) -> bytes:
        """The same, for an answer that must be of this kind."""
        answer = self.transfer(request)
        _, version, kind, _ = HEADER.unpack_from(answer)
        if version != VERSION:
            raise RefusedError(Reason.VERSION)
        reason = int.from_bytes(answer[HEADER.size :], "little")
        if kind == Kind.REFUSAL and reason in EXPLANATIONS:
            raise RefusedError(Reason(reason))
        if kind != expected:
            raise BadAnswerError("it is of the wrong kind")
        return answer

    def patiently(self, attempt: Callable[[], Result], reconnects: bool = True) -> Result:
        """Repeat an attempt for as long as the device may just be starting, or busy."""
        deadline = time.monotonic() + min(self.timeout, PATIENCE_SECONDS)
        while True:
            try:
                return attempt()
            except (ClosedError, RefusedError) as error:
                may_pass = (
                    error.reason in PASSING if isinstance(error, RefusedError) else reconnects
                )
                if not may_pass or time.monotonic() > deadline:
                    raise
            time.sleep(RETRY_SECONDS)

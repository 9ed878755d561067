"""One measurement of a device's memory: the challenge, and its authenticated reports."""

import hashlib
import hmac
import os
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from typing import NamedTuple

from riffle.attest import sodium, wire
from riffle.attest.wire import BadAnswerError, Kind, Link

PAGE_BYTES = 4096
USER_END = 0x4000_0000_0000
HASH_BYTES = 32
MODES = (
    "no-lock",
    "all-lock",
    "dec-lock",
    "inc-lock",
    "all-lock-ext",
    "inc-lock-ext",
    "cpy-lock",
    "cpy-lock-writeback",
    "cpy-lazy",
    "detect",
)
REACTIONS = ("abort", "continue", "restart")

CHALLENGE = struct.Struct(f"<32s32s{wire.NAME_BYTES}sQQiIIIIIQ")
REPORT = struct.Struct("<32sIIiIQQQQ32s80s")
PLACEMENT = struct.Struct("<32s32sQQ")
PAGE_HEADER = struct.Struct("<QQ")


class Access(IntFlag):
    READ = 1
    WRITE = 2
    EXECUTE = 4


class Page(NamedTuple):
    address: int
    access: int
    contents: bytes


class Stage(IntEnum):
    PAUSED = 1
    MEASURED = 2
    RELEASED = 3


class Flag(IntFlag):
    ABORTED = 1
    GONE = 2
    EXPIRED = 4
    UNRESTORED = 8


@dataclass(frozen=True)
class Challenge:
    target: str | int  # a component's name, or a process's ID
    mode: str = "all-lock"
    span: range | None = None  # all memory at these addresses; without it, the code
    releases_page: bool = False
    reaction: str = REACTIONS[0]
    hold_seconds: float = 60
    pause_after: int = 0  # pages

    def pack(self, ticket: bytes) -> bytes:
        span = range(USER_END) if self.span is None else self.span
        name, pid = (self.target, 0) if isinstance(self.target, str) else ("", self.target)
        return CHALLENGE.pack(
            *(ticket, os.urandom(HASH_BYTES), name.encode(), span.start, len(span), pid),
            *(self.span is not None, MODES.index(self.mode), self.releases_page),
            *(REACTIONS.index(self.reaction), round(self.hold_seconds * 1000), self.pause_after),
        )


class Report(NamedTuple):
    challenge: bytes
    stage: int
    flags: int
    error: int
    restarts: int
    pages: int
    writes: int
    measured_ns: int
    waited_ns: int
    digest: bytes
    sealed: bytes


class Placement(NamedTuple):
    build_hash: bytes
    seed: bytes
    generation: int
    first_address: int


def authenticated(key: bytes, kind: Kind, body: bytes) -> bytes:
    start = wire.header(kind, len(body) + HASH_BYTES) + body
    return start + hashlib.blake2s(start, key=key).digest()


def fetch_ticket(link: Link) -> bytes:
    return link.exchange(wire.message(Kind.HELLO), Kind.TICKET)[wire.HEADER.size :]


class Measurement:
    """Sends the challenge. `report` is then the device's answer: final, unless it is a pause."""

    def __init__(self, link: Link, key: bytes, challenge: Challenge) -> None:
        self._link = link
        self._key = key
        self._identity = b""
        self.report = link.patiently(lambda: self._start(challenge))

    def _start(self, challenge: Challenge) -> Report:
        request = authenticated(self._key, Kind.CHALLENGE, challenge.pack(fetch_ticket(self._link)))
        self._identity = request[-HASH_BYTES:]
        return self._ask(request, Stage.MEASURED, Stage.PAUSED if challenge.pause_after else None)

    def _ask(self, request: bytes, *stages: Stage | None) -> Report:
        answer = self._link.exchange(request, Kind.REPORT)
        body = answer[wire.HEADER.size : -HASH_BYTES]
        if len(body) != REPORT.size or not hmac.compare_digest(
            answer, authenticated(self._key, Kind.REPORT, body)
        ):
            raise BadAnswerError("it was altered, or made without the key")
        report = Report(*REPORT.unpack(body))
        if report.challenge != self._identity or report.stage not in stages:
            raise BadAnswerError("it is a replay: it answers another request")
        return report

    def resume(self) -> Report:
        """Go on after the pause. If that took too long, the report is at Stage.RELEASED."""
        order = authenticated(self._key, Kind.RESUME, self._identity)
        self.report = self._ask(order, Stage.MEASURED, Stage.RELEASED)
        return self.report

    def release(self) -> Report:
        """End an extended lock."""
        return self._ask(authenticated(self._key, Kind.RELEASE, self._identity), Stage.RELEASED)

    def _hash_for(self, purpose: bytes) -> hashlib.blake2s:
        return hashlib.blake2s(purpose + self._identity, key=self._key)

    @property
    def placement(self) -> Placement:
        key = self._hash_for(b"seal").digest()
        return Placement(*PLACEMENT.unpack(sodium.chacha20(key, self.report.sealed)))

    def saw(self, pages: Iterable[Page]) -> bool:
        """Tell whether the device hashed exactly these pages. Those of zeros count only as code."""
        digest = self._hash_for(b"page")
        for page in pages:
            if page.access & Access.EXECUTE or page.contents != bytes(PAGE_BYTES):
                digest.update(PAGE_HEADER.pack(page.address, page.access) + page.contents)
        return hmac.compare_digest(digest.digest(), self.report.digest)

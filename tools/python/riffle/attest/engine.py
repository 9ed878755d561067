"""One run under the path engine: the request, and the report that the engine signed."""

import hashlib
import os
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import IntFlag
from itertools import islice
from typing import NamedTuple

from riffle.attest import sodium, wire
from riffle.attest.keys import KeyFile
from riffle.attest.memory import authenticated, fetch_ticket
from riffle.attest.placed import SEED_BYTES, PlacedProgram
from riffle.attest.program import OUTSIDE, Program
from riffle.attest.wire import BadAnswerError, Kind, Link
from riffle.errors import RiffleError, UsageError

MAGIC = b"RIFFLEPA"
VERSION = 1
OPTION_PLACED = 1
HASH_BYTES = 32
NONCE_OFFSET = 16
NONCE_BYTES = 32
MOST_LIBRARY_FUNCTIONS = 63
LONGEST_INPUT = 4096
SHARE_FOR_THE_RUN = 0.8  # of the time-out, so that the report of a stuck run still arrives

REQUEST = struct.Struct(f"<HHIII{NONCE_BYTES}sI{MOST_LIBRARY_FUNCTIONS}I")
CHALLENGE = struct.Struct(f"<{wire.NAME_BYTES}sQ")
REPORT = struct.Struct(f"<8sII{REQUEST.size}sQQII{HASH_BYTES}s")
SEGMENT = struct.Struct(f"<{HASH_BYTES}sQIIIIII")
EDGE = struct.Struct("<II")


class Flag(IntFlag):
    UNFINISHED = 1
    SEGMENTS_FULL = 2
    EDGES_FULL = 4
    LOOPS_FULL = 8
    FRAMES_FULL = 16


class Segment(NamedTuple):
    hash: str
    times: int
    start: int
    next: int
    loop: int  # the head of its innermost loop, if `depth` isn't zero
    depth: int
    instructions: int
    edges: Sequence[Sequence[int]]  # each is an instruction's number, and its address


class Run(NamedTuple):
    segments: Sequence[Segment]  # in the order of their first occurrence
    order: str  # a hash of the order of all their occurrences
    instructions: int
    calls: int
    flags: int


@dataclass(frozen=True)
class Region:
    """A function, with all that it calls. Of the `library` functions, only the calls count."""

    program: Program
    function: str
    library: Sequence[str] = ()

    @property
    def library_addresses(self) -> list[int]:
        return [self.program.address_of(name) for name in self.library]

    def _pack(self, nonce: bytes, entry: int, size: int, locate: Callable[[str], int]) -> bytes:
        start, library = locate(self.function), [locate(name) for name in self.library]
        if self.program.address_of(self.function) in self.library_addresses:
            raise UsageError(f"--library {self.function}: that is the region itself")
        if len(library) > MOST_LIBRARY_FUNCTIONS:
            raise UsageError(f"--library: the engine lists {MOST_LIBRARY_FUNCTIONS} at most")
        if size >= OUTSIDE:
            raise UsageError(f"{self.program.path}: the engine follows no program of 4 GiB or more")
        unused = [0] * (MOST_LIBRARY_FUNCTIONS - len(library))
        return REQUEST.pack(
            *(VERSION, OPTION_PLACED if self.program.is_placed else 0, entry, start, size, nonce),
            *(len(library), *library, *unused),
        )

    def engine_request(self, nonce: bytes) -> bytes:
        """Return what the engine must be told, for the program in this layout."""
        return self._pack(nonce, self.program.entry, self.program.size, self.program.address_of)

    def request(self) -> bytes:
        """Return what to send. For an --asr program, the device turns ranks into addresses."""
        nonce = os.urandom(NONCE_BYTES)
        if isinstance(self.program, PlacedProgram):
            return self._pack(nonce, 0, 0, self.program.rank_of)
        return self.engine_request(nonce)


def _parse(report: bytes, region: Region, nonce: bytes) -> Run:
    magic, version, flags, echo, instructions, calls, count, _, order = REPORT.unpack_from(report)
    if (magic, version) != (MAGIC, VERSION):
        raise BadAnswerError(f"its format has version {version}, not {VERSION}")
    if echo != region.engine_request(nonce):
        if region.program.is_placed and echo[NONCE_OFFSET:][:NONCE_BYTES] == nonce:
            raise RiffleError(
                f"the device ran another program than {region.program.path}, "
                "or has another version of the placer"
            )
        raise BadAnswerError("it is a replay, or the request or the seed was changed on its way")
    end = REPORT.size + count * SEGMENT.size
    edges = EDGE.iter_unpack(report[end:])
    segments = [
        Segment._make((digest.hex(), *numbers, list(islice(edges, edge_count))))
        for digest, *numbers, edge_count in SEGMENT.iter_unpack(report[REPORT.size : end])
    ]
    return Run(segments, order.hex(), instructions, calls, flags)


def _crypt(run_key: bytes, purpose: bytes, nonce: bytes, text: bytes) -> bytes:
    return sodium.chacha20(hashlib.blake2s(purpose + nonce, key=run_key).digest(), text)


def challenge_for(link: Link, run_key: bytes, body: bytes) -> bytes:
    """Return a challenge that the device will take once, and only until it takes another."""
    start, given = body[: CHALLENGE.size + REQUEST.size], body[CHALLENGE.size + REQUEST.size :]
    nonce = start[CHALLENGE.size + NONCE_OFFSET :][:NONCE_BYTES]
    sealed = start + _crypt(run_key, b"give", nonce, given)
    return authenticated(run_key, Kind.PATH_CHALLENGE, fetch_ticket(link) + sealed)


def follow(link: Link, key: KeyFile, region: Region, name: str, given: bytes) -> tuple[Run, Region]:
    """Have the device run the program that it offers under this name, with this input.

    The region that is returned has the program in the layout of that run.
    """
    public_key, run_key = key.path_public, key.run
    request = region.request()
    limit = min(link.timeout * SHARE_FOR_THE_RUN, wire.LONGEST_WAIT_SECONDS)
    body = CHALLENGE.pack(name.encode(), max(round(limit * 1000), 1)) + request + given

    def attempt() -> tuple[bytes, bytes]:
        challenge = challenge_for(link, run_key, body)
        return challenge, link.exchange(challenge, Kind.PATH_REPORT)

    # A run has effects, so it is asked for again only if it was refused, and so never began.
    link.patiently(lambda: fetch_ticket(link))
    challenge, answer = link.patiently(attempt, reconnects=False)
    # The device gives the engine this nonce, which binds the name, the limit and the input too.
    nonce = hashlib.blake2s(challenge).digest()
    end = len(answer) - (SEED_BYTES if region.program.is_placed else 0)
    signed = _crypt(run_key, b"path", nonce, answer[wire.HEADER.size : end])
    report = signed[: -sodium.SIGNATURE_BYTES]
    if not sodium.is_signed(public_key, report, signed[-sodium.SIGNATURE_BYTES :]):
        raise BadAnswerError("it was altered, replayed, or signed with another key")
    if isinstance(region.program, PlacedProgram):
        seed = _crypt(run_key, b"seed", nonce, answer[end:])
        nonce = hashlib.blake2s(nonce + seed).digest()
        region = replace(region, program=region.program.placed_by(seed))
    return _parse(report, region, nonce), region


def run(link: Link, key: KeyFile, region: Region, name: str, given: bytes) -> Run:
    return follow(link, key, region, name, given)[0]

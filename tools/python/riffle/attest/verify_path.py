"""`riffle attest path record` and `riffle attest path verify`."""

import argparse
import sys
from pathlib import Path

from riffle.attest import diagnosis, engine, wire
from riffle.attest.engine import Region, Run
from riffle.attest.graph import Graph
from riffle.attest.keys import KeyFile
from riffle.attest.program import Program
from riffle.attest.references import References
from riffle.errors import STATUS_FAILED, RiffleError, UsageError


def _input(arguments: argparse.Namespace) -> bytes:
    if arguments.input is None:
        return b""
    if arguments.input == "-":
        given = sys.stdin.buffer.read(engine.LONGEST_INPUT + 1)
    else:
        try:
            with Path(arguments.input).open("rb") as file:
                given = file.read(engine.LONGEST_INPUT + 1)
        except OSError as error:
            raise UsageError(f"--input {arguments.input}: {error.strerror}") from None
    if len(given) > engine.LONGEST_INPUT:
        raise UsageError(f"--input {arguments.input}: it is over {engine.LONGEST_INPUT} bytes")
    return given


def _run(arguments: argparse.Namespace, link: wire.Link, region: Region, given: bytes) -> Run:
    name = arguments.name or region.program.path.name
    if len(name.encode()) >= wire.NAME_BYTES:
        raise UsageError(f"{name}: a name has {wire.NAME_BYTES - 1} bytes at most; see --name")
    return engine.run(link, KeyFile(arguments.key), region, name, given)


def _summary(run: Run) -> str:
    return f"{run.instructions} instructions in {len(run.segments)} segments"


def record(arguments: argparse.Namespace, link: wire.Link) -> int:
    region = Region(Program(arguments.program), arguments.region, tuple(arguments.library))
    references = References(region)
    if arguments.reference.exists():
        references = References.read(arguments.reference, region.program)
        if references.region != region:
            raise UsageError(f"{arguments.reference}: it has another --region or --library")
    given = _input(arguments)
    run = _run(arguments, link, region, given)
    problems = diagnosis.shortcomings(run, region)
    if impossibility := diagnosis.impossibility(run, region, Graph(region)):
        problems.append(f"the path is impossible {impossibility}")
    if problems:
        raise RiffleError(f"that is no good run: {'; '.join(problems)}")
    known = references.for_input(given)
    if any(diagnosis.is_same(run, reference) for reference in known):
        print(f"already recorded: {_summary(run)}")
        return 0
    known.append(run)
    references.write(arguments.reference)
    print(f"recorded: {_summary(run)}")
    return 0


def verify(arguments: argparse.Namespace, link: wire.Link) -> int:
    references = References.read(arguments.reference, Program(arguments.program))
    region = references.region
    given = _input(arguments)
    known = references.for_input(given)
    if not known:
        raise UsageError(f"{arguments.reference}: it has no run with that --input; record one")
    run = _run(arguments, link, region, given)
    if any(diagnosis.is_same(run, reference) for reference in known):
        print(f"{region.function} took a recorded path: {_summary(run)}")
        return 0
    graph = Graph(region)
    print(f"{region.function} did NOT take a recorded path")
    shortcomings = diagnosis.shortcomings(run, region)
    for shortcoming in shortcomings:
        print(shortcoming)
    if run.calls:
        print(f"first difference: {diagnosis.difference(run, known, region, graph)}")
        impossibility = diagnosis.impossibility(run, region, graph)
        legal = "legal as far as it is reported" if shortcomings else "legal, but unexpected"
        print(f"the path is {f'impossible {impossibility}' if impossibility else legal}")
    return STATUS_FAILED

"""`riffle attest path record` and `riffle attest path verify`."""

import argparse
import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from riffle.attest import diagnosis, engine, neutral, wire
from riffle.attest.engine import Region, Run
from riffle.attest.graph import Graph
from riffle.attest.keys import KeyFile
from riffle.attest.placed import PlacedProgram, open_program
from riffle.attest.references import References
from riffle.errors import STATUS_FAILED, RiffleError, UsageError


class _Layout:
    """The region as one run had it. For a linked program, that is as every run has it."""

    def __init__(self, region: Region) -> None:
        self.region = region

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.region)

    def expected(self, references: Sequence[Run]) -> Sequence[Run]:
        program = self.region.program
        if isinstance(program, PlacedProgram):
            return [neutral.from_neutral(run, program, self.graph) for run in references]
        return references

    def as_reference(self, run: Run) -> Run:
        program = self.region.program
        if isinstance(program, PlacedProgram):
            return neutral.to_neutral(run, program, self.graph)
        return run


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


def _run(
    arguments: argparse.Namespace, link: wire.Link, region: Region, given: bytes
) -> tuple[Run, _Layout]:
    name = arguments.name or region.program.path.name
    if len(name.encode()) >= wire.NAME_BYTES:
        raise UsageError(f"{name}: a name has {wire.NAME_BYTES - 1} bytes at most; see --name")
    run, as_placed = engine.follow(link, KeyFile(arguments.key), region, name, given)
    return run, _Layout(as_placed)


def _summary(run: Run) -> str:
    return f"{run.instructions} instructions in {len(run.segments)} segments"


def record(arguments: argparse.Namespace, link: wire.Link) -> int:
    region = Region(open_program(arguments.program), arguments.region, tuple(arguments.library))
    references = References(region)
    if arguments.reference.exists():
        references = References.read(arguments.reference, region.program)
        if references.region != region:
            raise UsageError(f"{arguments.reference}: it has another --region or --library")
    given = _input(arguments)
    run, layout = _run(arguments, link, region, given)
    problems = diagnosis.shortcomings(run, region)
    if impossibility := diagnosis.impossibility(run, layout.region, layout.graph):
        problems.append(f"the path is impossible {impossibility}")
    if problems:
        raise RiffleError(f"that is no good run: {'; '.join(problems)}")
    known = references.for_input(given)
    if any(diagnosis.is_same(run, reference) for reference in layout.expected(known)):
        print(f"already recorded: {_summary(run)}")
        return 0
    known.append(layout.as_reference(run))
    references.write(arguments.reference)
    print(f"recorded: {_summary(run)}")
    return 0


def verify(arguments: argparse.Namespace, link: wire.Link) -> int:
    references = References.read(arguments.reference, open_program(arguments.program))
    region = references.region
    given = _input(arguments)
    known = references.for_input(given)
    if not known:
        raise UsageError(f"{arguments.reference}: it has no run with that --input; record one")
    run, layout = _run(arguments, link, region, given)
    expected = layout.expected(known)
    if any(diagnosis.is_same(run, reference) for reference in expected):
        print(f"{region.function} took a recorded path: {_summary(run)}")
        return 0
    region, graph = layout.region, layout.graph
    print(f"{region.function} did NOT take a recorded path")
    shortcomings = diagnosis.shortcomings(run, region)
    for shortcoming in shortcomings:
        print(shortcoming)
    if run.calls:
        print(f"first difference: {diagnosis.difference(run, expected, region, graph)}")
        impossibility = diagnosis.impossibility(run, region, graph)
        legal = "legal as far as it is reported" if shortcomings else "legal, but unexpected"
        print(f"the path is {f'impossible {impossibility}' if impossibility else legal}")
    return STATUS_FAILED

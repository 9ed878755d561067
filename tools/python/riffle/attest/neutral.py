"""Carries a good run of an --asr program from its own layout to any other.

A reference keeps it with neutral addresses and no hashes, so it gives no layout away. The engine
ends such a program's segments at the same instructions in every layout, and hashes their order by
number, so the counts and the order need no change.
"""

from collections.abc import Callable
from itertools import pairwise

from riffle.attest.engine import Run, Segment
from riffle.attest.graph import Graph
from riffle.attest.placed import PlacedProgram


def _moved(segment: Segment, move: Callable[[int], int]) -> Segment:
    return segment._replace(
        hash="",
        start=move(segment.start),
        next=move(segment.next),
        loop=move(segment.loop) if segment.depth else 0,
        edges=[(number, move(target)) for number, target in segment.edges],
    )


def _with_every_edge(segment: Segment, program: PlacedProgram, graph: Graph) -> Segment:
    """The engine saw no edge where a call led to a function that happened to lie next."""
    taken = {number for number, _ in segment.edges}
    steps = pairwise(graph.replay(segment).addresses[:-1])
    edges = [
        (number, target)
        for number, (source, target) in enumerate(steps, 1)
        if number in taken
        or program.to_neutral(target) - program.to_neutral(source) != target - source
    ]
    return segment._replace(edges=edges)


def to_neutral(run: Run, program: PlacedProgram, graph: Graph) -> Run:
    whole = (_with_every_edge(segment, program, graph) for segment in run.segments)
    return run._replace(segments=[_moved(segment, program.to_neutral) for segment in whole])


def from_neutral(run: Run, program: PlacedProgram, graph: Graph) -> Run:
    """Return what the engine would report of that run in this layout, with the genuine code."""
    moved = (_moved(segment, program.from_neutral) for segment in run.segments)
    return run._replace(segments=[it._replace(hash=graph.replay(it).hash) for it in moved])

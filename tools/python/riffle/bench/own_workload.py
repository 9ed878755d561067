"""`riffle bench --exec`: the user's own command, under each defence."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from riffle import linux
from riffle.bench.model import Benchmark, Input, Side, Workload
from riffle.bench.suite import each_defence
from riffle.bench.systems import LINUX_WITH_PORTS, UNDEFENDED
from riffle.bench.workloads import RIFFLE
from riffle.errors import UsageError
from riffle.guest import session
from riffle.host import run_quietly

GROUP = "own"
FLAGS = ("-std=gnu17", "-O2", "-D_GNU_SOURCE", "-fno-strict-aliasing")


def _as_it_is(path: Path) -> Input:
    return lambda _: path


def _compiled(sources: Sequence[Path], *, for_linux: bool) -> Input:
    def make(scratch: Path) -> Path:
        output = scratch / sources[0].stem
        if for_linux:
            linux.compile_like_riffle(output, *FLAGS, *sources)
        else:
            run_quietly(RIFFLE, "cc", *FLAGS, *sources, "-o", output)
        return output

    return make


def workload_from(arguments: argparse.Namespace, *, for_linux: bool) -> Workload:
    session.check_command(arguments.exec)
    inputs = [_as_it_is(path) for path in arguments.input]
    if arguments.source:
        inputs.append(_compiled(arguments.source, for_linux=for_linux))
    return Workload(arguments.exec, tuple(inputs))


def benchmarks(arguments: argparse.Namespace) -> list[Benchmark]:
    """Linux takes part if there are sources to build for it."""
    if arguments.exec is None:
        if arguments.input or arguments.source:
            option = "--input" if arguments.input else "--source"
            raise UsageError(f"{option} needs --exec, the command that uses it")
        return []
    ours, theirs = (workload_from(arguments, for_linux=it) for it in (False, True))
    on_linux = Side(LINUX_WITH_PORTS, theirs) if arguments.source else None
    name = arguments.source[0].stem if arguments.source else "command"
    return list(each_defence(GROUP, name, Side(UNDEFENDED, ours), on_linux))

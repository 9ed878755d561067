"""Boots, rerandomizes a component several times, and records each of its layouts."""

import argparse
import json
import os
import tempfile
from contextlib import closing
from dataclasses import replace

from riffle import entropy
from riffle.building.build import build
from riffle.commands.run import configuration_from, reporting_failure
from riffle.errors import RiffleError, UsageError
from riffle.guest import session
from riffle.guest.machine import Machine, emulator_command, time_limit
from riffle.map.page import Generation, render
from riffle.paths import replacing

PREFERRED_MEMBERS = 10  # enough to show a permutation, and few enough to label


def _ask(machine: Machine, command: str) -> bytes:
    with tempfile.TemporaryFile() as output, open(os.devnull, "rb") as nothing:  # noqa: PTH123
        streams = session.Streams(input=nothing.fileno(), output=output.fileno())
        status = session.execute(machine.channel, command, streams)
        output.seek(0)
        if status != 0:
            raise RiffleError(f"`{command}` failed in the guest, with status {status}")
        return output.read()


def _observe(machine: Machine, name: str) -> Generation:
    layout = json.loads(_ask(machine, f"rerand layout {name} --json"))
    states = json.loads(_ask(machine, "rerand status --json"))
    state = next(state for state in states if state["name"] == name)
    return Generation(
        state["generation"],
        state["build"],
        *(layout[k] for k in ("functions", "globals", "structs")),
    )


def _record(arguments: argparse.Namespace) -> list[Generation]:
    options = [*arguments.boot, "inspect=on", "rerand=off"]
    configuration = replace(configuration_from(arguments), boot_options=options)
    with (
        reporting_failure(),
        closing(Machine(configuration, emulator_command(arguments.machine))) as machine,
        time_limit(arguments.timeout),
        machine.explaining_failure(),
    ):
        session.greet(machine.channel)
        generations = [_observe(machine, arguments.component)]
        while len(generations) < arguments.generations:
            _ask(machine, f"rerand {arguments.component}")
            generations.append(_observe(machine, arguments.component))
        machine.power_off()
    return generations


def _choose_struct(generations: list[Generation], wanted: str | None) -> str | None:
    tags = sorted(set.intersection(*(set(generation.structs) for generation in generations)))
    if wanted is not None and wanted not in tags:
        raise UsageError(f"--struct {wanted}: no such struct; choose from {', '.join(tags)}")

    def interest(tag: str) -> tuple[int, int]:
        layouts = {tuple(generation.structs[tag].values()) for generation in generations}
        return len(layouts), -abs(len(generations[0].structs[tag]) - PREFERRED_MEMBERS)

    return wanted or max(tags, key=interest, default=None)


def main(arguments: argparse.Namespace) -> int:
    build("images", "place")
    name = arguments.component
    components = sorted(path.parent.name for path in entropy.POOL.glob("*/0.build"))
    components.remove("kernel")
    if name not in components:
        raise UsageError(f"{name}: no such component; choose from {', '.join(components)}")
    generations = _record(arguments)
    tag = _choose_struct(generations, arguments.struct)
    page = render(name, generations, tag, entropy.place(entropy.POOL / name / "0.build"))
    with replacing(arguments.output) as draft:
        draft.write_text(page, encoding="utf-8")
    return 0

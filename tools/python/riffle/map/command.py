"""Boots, moves a component, the kernel or a program several times, and records each layout."""

import argparse
import json
import os
import shlex
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from riffle import entropy
from riffle.attest.genuine import placeable
from riffle.audit.examination import booted
from riffle.building.build import build
from riffle.commands.run import configuration_from, reporting_failure
from riffle.elf import is_elf
from riffle.errors import RiffleError, UsageError
from riffle.guest import session, transfer
from riffle.guest.machine import Machine, emulator_command, time_limit
from riffle.images.archive import Kind, members_of
from riffle.map import program
from riffle.map.kernel import observe_kernel
from riffle.map.page import Generation, render
from riffle.paths import IMAGES, replacing

GUEST_PATH = "/tmp/mapped.component"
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
    layout = json.loads(_ask(machine, f"rerand layout {shlex.quote(name)} --json"))
    states = json.loads(_ask(machine, "rerand status --json"))
    state = next(state for state in states if state["name"] == name)
    return Generation(
        state["generation"],
        *(layout[k] for k in ("functions", "globals", "structs")),
    )


def _record_component(
    machine: Machine, name: str, own: Path | None, count: int
) -> list[Generation]:
    if own:
        transfer.put(machine.channel, own, GUEST_PATH)
        _ask(machine, f"service start {GUEST_PATH}")
    generations = [_observe(machine, name)]
    while len(generations) < count:
        _ask(machine, f"rerand {shlex.quote(name)}")
        generations.append(_observe(machine, name))
    return generations


def _record(arguments: argparse.Namespace, name: str, own: Path | None) -> list[Generation]:
    options = [*arguments.boot, "inspect=on", "rerand=off"]
    configuration = replace(configuration_from(arguments), boot_options=options)
    with (
        reporting_failure(),
        closing(Machine(configuration, emulator_command(arguments.machine))) as machine,
        time_limit(arguments.timeout),
        machine.explaining_failure(),
    ):
        session.greet(machine.channel)
        if own and is_elf(own):
            generations = program.record(machine, own, arguments.arguments, arguments.generations)
        else:
            generations = _record_component(machine, name, own, arguments.generations)
        machine.power_off()
    return generations


def _record_kernel(arguments: argparse.Namespace) -> list[Generation]:
    options = [*arguments.boot, "rerand=off"]
    configuration = replace(configuration_from(arguments), boot_options=options)
    with (
        reporting_failure(),
        time_limit(arguments.timeout),
        booted(configuration) as (machine, qmp),
    ):
        generations = [observe_kernel(qmp, 0)]
        while len(generations) < arguments.generations:
            _ask(machine, "rerand kernel")
            generations.append(observe_kernel(qmp, len(generations)))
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


def _build_of(wanted: str) -> tuple[str, bytes, Path | None]:
    """Return the component's name and build, and its file if it is the user's own."""

    def builds_in(archive: Path) -> dict[str, bytes]:
        return {it.name: it.contents for it in members_of(archive) if it.kind is Kind.BUILD}

    system = builds_in(IMAGES / "system.img")
    if wanted in system:
        return wanted, system[wanted], None
    if not Path(wanted).is_file():
        raise UsageError(
            f"{wanted}: no such component; give a .component file or an --asr program, "
            f"or choose from {', '.join(sorted(system))}"
        )
    if is_elf(Path(wanted)):
        return Path(wanted).name, placeable(Path(wanted)), Path(wanted)
    own = list(builds_in(Path(wanted)).items())
    if len(own) != 1:
        raise UsageError(f"{wanted}: not a component; `riffle cc --component` makes one")
    return *own[0], Path(wanted)


def main(arguments: argparse.Namespace) -> int:
    build("images", "place")
    name, contents, own = _build_of(arguments.component)
    if arguments.arguments and not (own and is_elf(own)):
        raise UsageError(f"--arguments is for a program, which {name} is not")
    is_kernel = name == "kernel" and own is None
    generations = _record_kernel(arguments) if is_kernel else _record(arguments, name, own)
    tag = _choose_struct(generations, arguments.struct)
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(contents)
        page = render(name, generations, tag, entropy.place(Path(file.name)))
    with replacing(arguments.output) as draft:
        draft.write_text(page, encoding="utf-8")
    return 0

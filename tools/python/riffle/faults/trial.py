"""Commits a planted fault in a guest, with some defences off, and sees what stops it."""

import re
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from riffle.errors import RiffleError
from riffle.faults import stray_dma
from riffle.faults.catalogue import (
    COMPONENT,
    DEFENCES,
    DRIVER,
    KERNEL,
    PROGRAM,
    WENT_THROUGH,
    Defence,
    Fault,
)
from riffle.guest import session, transfer
from riffle.guest.machine import Configuration, Machine, SystemFailedError, emulator_command
from riffle.images.archive import members_of, pack
from riffle.images.iso import write_iso
from riffle.paths import BUILD, BUILDS, IMAGES

BUILT = BUILD / "test" / "faults"
FOLDER = "/root"
# Nothing moves but when a trial asks. Little memory makes for a short boot.
BASIS = Configuration(boot_options=("rerand=off",), memory=128 << 20)


def _variant(name: str, off: Sequence[Defence]) -> str:
    return "-no-".join([name, *(it.build_part for it in off if it.build_part)])


def _configuration(off: Sequence[Defence]) -> Configuration:
    options = (it.boot_option for it in off if it.boot_option)
    return replace(BASIS, boot_options=(*BASIS.boot_options, *options))


def write_boot_image(image: Path, kernel: str) -> None:
    """Make a boot CD like the system's, with another build as its kernel."""
    build = (BUILDS / kernel / "build.o").read_bytes()
    members = members_of(IMAGES / "core.img")
    core = image.with_suffix(".core")
    core.write_bytes(
        pack([replace(it, contents=build) if it.name == "kernel" else it for it in members])
    )
    write_iso(image, BUILD / "kernel" / "boot_stub", core)


class Guest:
    """One boot, which serves trials until one of them makes the kernel panic."""

    def __init__(self, configuration: Configuration) -> None:
        self._machine = Machine(configuration, emulator_command(configuration.model))
        self._files: set[Path] = set()
        self.is_alive = True

    def close(self) -> None:
        self._machine.close()

    def run(self, command: str, files: Sequence[Path]) -> str:
        """Return what the command printed and the system logged."""
        channel = self._machine.channel
        try:
            with self._machine.explaining_failure():
                if not channel.is_greeted:
                    session.greet(channel)
                for file in set(files) - self._files:
                    transfer.put(channel, file, f"{FOLDER}/{file.name}")
                    self._files.add(file)
                script = f"cd {FOLDER}; old=$(dmesg | wc -l); {{ {command}; }} 2>&1"
                script += "; dmesg | tail -n +$((old + 1))"
                return session.capture(channel, script)[1].decode(errors="replace")
        except SystemFailedError as failure:
            self.is_alive = False
            return "\n".join(failure.report)


class Trials:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self._guests: dict[Configuration, Guest] = {}

    def _guest(self, place: str, off: Sequence[Defence]) -> Guest:
        kernel = _variant("stray_kernel", off if place == KERNEL else ())
        image = self._scratch / f"{kernel}.iso"
        if not image.exists():
            write_boot_image(image, kernel)
        wanted = replace(_configuration(off), boot_image=image)
        if wanted not in self._guests or not self._guests[wanted].is_alive:
            self._guests[wanted] = self._stack.enter_context(closing(Guest(wanted)))
        return self._guests[wanted]

    def _output(self, fault: Fault, place: str, off: Sequence[Defence], *, moves: bool) -> str:
        if place == DRIVER:
            return stray_dma.attempt(_configuration(off), moves=moves)
        name = fault.name + "".join([it.twin for it in off if it.twin][-1:])
        program = _variant("plant", off if place == PROGRAM else ())
        target = _variant("faulty", off) if place == COMPONENT else place
        files = [BUILT / program]
        command = f"./{program} {target} {name}{' moved' * moves}"
        if place == COMPONENT:
            files.append(BUILT / f"{target}.component")
            command = f"service start ./{target}.component && {command}; service stop {target}"
        return self._guest(place, off).run(command, files)

    def _stopper(
        self, fault: Fault, place: str, off: Sequence[Defence], *, moves: bool
    ) -> Defence | None:
        output = self._output(fault, place, off, moves=moves)
        found = [it for it in DEFENCES if re.search(it.report, output)]
        if len(found) == 1 and found[0] not in off and WENT_THROUGH not in output:
            return found[0]
        if found or WENT_THROUGH not in output:
            without = "".join(f", without {it.title}" for it in off)
            raise RiffleError(
                f"{fault.name} in the {place}{without}{', after a move' * moves}: "
                f"it neither went through nor was stopped by one defence:\n{output}"
            )
        return None

    def stoppers(self, fault: Fault, place: str, *, moves: bool) -> list[Defence]:
        """Turn off each defence that stops the fault, until it goes through. List those."""
        off: list[Defence] = []
        while defence := self._stopper(fault, place, off, moves=moves):
            off.append(defence)
        return off

"""`riffle env`: runs a command with the tools set for Riffle. docs/env.md describes it."""

import argparse
import os
import tempfile
from dataclasses import replace
from pathlib import Path

from riffle.commands.run import configuration_from, prepare, reporting_failure
from riffle.env import variables
from riffle.env.child import Child
from riffle.env.fifos import RUNNER
from riffle.env.folders import Folders
from riffle.env.switchboard import Switchboard
from riffle.errors import STATUS_TIMEOUT, RiffleError, UsageError
from riffle.guest.machine import Configuration, emulator_command
from riffle.host import install_packages, listed_packages


def _build(configuration: Configuration) -> list[str]:
    """Bring up to date all that `riffle cc` would, so that it need not look for each file."""
    install_packages(listed_packages("env"))
    if os.environ.get("RIFFLE_BUILD_DIR_READY") and RUNNER.exists():
        return emulator_command(configuration.model)
    return prepare(configuration, "component_kit", "runner")


def _furnish(private: Path) -> None:
    (private / "tmp").mkdir()
    (private / "runner").symlink_to(RUNNER)
    # autoconf splits this file's path at spaces, which a checkout's may have.
    (private / "config.site").symlink_to(variables.FILES / "config.site")


def main(arguments: argparse.Namespace) -> int:
    words = arguments.words[1:] if arguments.words[:1] == ["--"] else arguments.words
    if not words:
        raise UsageError("name a command, as in `riffle env make`; see `riffle env --help`")
    configuration = configuration_from(arguments)
    with (
        reporting_failure(),
        tempfile.TemporaryDirectory(prefix="riffle-env-", ignore_cleanup_errors=True) as name,
    ):
        private = Path(name).resolve()
        _furnish(private)
        settings = variables.for_command(private, arguments.prefix)
        folders = Folders(arguments.share, variables.prefixes_in(settings), private / "tmp")
        configuration = replace(configuration, shares=folders.shares)
        switchboard = Switchboard(private, folders, configuration, _build(configuration))
        child = Child(words, settings, private)
        switchboard.open(on_failure=child.give_up)
        status = child.wait(arguments.timeout)
        if status is None:
            child.end_all()
        switchboard.close()
        if switchboard.failure:
            raise switchboard.failure
        if status is None:
            raise RiffleError(f"stopped the command after {arguments.timeout:g} s", STATUS_TIMEOUT)
        return status

"""The command `riffle audit`: prints the findings, and draws the timing attack."""

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path

from riffle.audit import plot, timing
from riffle.audit.examination import booted, examine
from riffle.audit.observation import Observation
from riffle.commands.run import configuration_from, prepare, reporting_failure
from riffle.errors import STATUS_FAILED, say
from riffle.guest.machine import Configuration, time_limit
from riffle.paths import replacing

FORMAT_VERSION = 1
DEFAULT_TIMEOUT_SECONDS = 900
ATTACK_ROUNDS = 1000


def _plot_attack(configuration: Configuration, file: Path) -> None:
    boots = {}
    for option in ("isolation=on", "isolation=off"):
        say(f"timing faults and prefetches under {option}")
        options = [*configuration.boot_options, option]
        with booted(replace(configuration, boot_options=options, log=None)) as (machine, qmp):
            boots[option] = timing.attack(machine, Observation(machine, qmp), ATTACK_ROUNDS)
        for probe in boots[option]:
            say(f"  faults find the {probe.target} at guess {probe.rank(probe.faults)}")
    with replacing(file) as draft:
        draft.write_text(plot.draw(boots))


def main(arguments: argparse.Namespace) -> int:
    configuration = configuration_from(arguments)
    prepare(configuration, f"program_{timing.PROGRAM}")
    with reporting_failure(), time_limit(arguments.timeout or DEFAULT_TIMEOUT_SECONDS):
        with booted(configuration) as (machine, qmp):
            findings = examine(machine, qmp, configuration)
        if arguments.plot:
            _plot_attack(configuration, arguments.plot)
    failed = [it.name for it in findings if it.verdict == "fail"]
    if arguments.json:
        report = {"version": FORMAT_VERSION, "passed": not failed}
        print(json.dumps({**report, "properties": [asdict(it) for it in findings]}, indent=2))
    else:
        for finding in findings:
            print(f"{finding.verdict.upper():<5}{finding.name:<21}{finding.detail}")
    if failed:
        say(f"the audit failed: {', '.join(failed)}")
    return STATUS_FAILED if failed else 0

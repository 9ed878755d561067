"""Boots a guest that can be observed, and puts it through every check."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from riffle.audit import checks, code_checks, iommu_checks, kernel_move
from riffle.audit.observation import Observation, memory_after, run
from riffle.audit.program import examine_program
from riffle.guest import session
from riffle.guest.machine import Configuration, Machine, emulator_command
from riffle.guest.qmp import Qmp

MOVED_COMPONENT = "vfs"


@dataclass(frozen=True)
class Finding:
    name: str
    verdict: str  # pass, fail, or off
    detail: str


@contextmanager
def booted(configuration: Configuration) -> Iterator[tuple[Machine, Qmp]]:
    with tempfile.TemporaryDirectory(prefix="riffle-audit-") as scratch:
        socket = Path(scratch, "qmp")
        emulator = emulator_command(configuration.model)
        with (
            closing(Machine(replace(configuration, qmp=socket), emulator)) as machine,
            machine.explaining_failure(),
        ):
            session.greet(machine.channel)
            with closing(Qmp(socket)) as qmp:
                yield machine, qmp


def _finding(name: str, verdict: checks.Verdict) -> Finding:
    return Finding(name, "pass" if verdict[0] else "fail", verdict[1])


def _heap_finding(seen: Observation, boot_options: Sequence[str]) -> Finding:
    """The heap has weaker modes on purpose, for other CPUs and as a baseline."""
    finding = _finding("heap_bounds", checks.heap_bounds(seen))
    modes = [it for it in boot_options if it.startswith("heap=")]
    is_wanted = "heap-bounds" in seen.cpu_features and modes[-1:] in ([], ["heap=bounds"])
    return finding if is_wanted or finding.verdict == "pass" else replace(finding, verdict="off")


def _iommu_findings(seen: Observation) -> list[Finding]:
    """Only a machine that has none is excused."""
    findings = [
        _finding("iommu_domains", iommu_checks.domains(seen)),
        _finding("iommu_hidden", iommu_checks.hidden(seen)),
    ]
    is_absent = seen.iommu.registers is None
    return [replace(it, verdict="off") for it in findings] if is_absent else findings


def _code_findings(seen: Observation, of_program: checks.Verdict) -> list[Finding]:
    """Only a CPU that lacks the keys is excused."""
    findings = [
        ("pks", _finding("kernel_execute_only", code_checks.of_kernel(seen))),
        ("pku", _finding("execute_only", code_checks.of_components(seen))),
        ("pku", _finding("program_execute_only", of_program)),
    ]
    return [
        it if feature in seen.cpu_features else replace(it, verdict="off")
        for feature, it in findings
    ]


def examine(machine: Machine, qmp: Qmp, configuration: Configuration) -> list[Finding]:
    """Audit a running guest. It is compared with a second boot of the same configuration."""
    before = Observation(machine, qmp)
    after_move = memory_after(machine, qmp, f"rerand {MOVED_COMPONENT}")
    run(machine, "rerand kernel")
    seen = Observation(machine, qmp)
    after_kernel_move = memory_after(machine, qmp, "rerand kernel", seconds=0)
    later = seen
    if seen.process_members == before.process_members:  # as about one draw in thousands does
        run(machine, f"rerand {MOVED_COMPONENT}")
        later = Observation(machine, qmp)
    with booted(replace(configuration, log=None)) as other:
        other_boot = Observation(*other)
    program = examine_program(machine, qmp, seen.kernel_root)
    return [
        _finding("kernel_placement", checks.kernel_placement(before, other_boot)),
        _finding("kernel_regions", checks.kernel_regions(before, other_boot)),
        _finding("stub_wiped", checks.stub_wiped(seen)),
        _finding("write_xor_execute", checks.write_xor_execute(seen)),
        _finding("cpu_protections", checks.cpu_protections(seen)),
        _finding("isolation", checks.isolation(seen)),
        _finding("dummy_mappings", checks.dummy_mappings(seen)),
        _finding("entry_contents", checks.entry_contents(seen)),
        _finding("kernel_symbols", checks.kernel_symbols(seen)),
        _finding("ptrand", checks.ptrand(seen)),
        _finding("ptrand_secret", checks.ptrand_secret(seen)),
        *_iommu_findings(seen),
        _finding("kernel_moves", kernel_move.kernel_moves(before, seen)),
        _finding("old_kernel", kernel_move.old_kernel(after_move, seen, after_kernel_move)),
        *_code_findings(seen, program.execute_only),
        _finding("component_moves", checks.component_moves(before, seen, MOVED_COMPONENT)),
        _finding("members_move", checks.members_move(before, later)),
        _finding("old_instance", checks.old_instance(before, after_move, MOVED_COMPONENT)),
        _finding("program_moves", program.moves),
        _heap_finding(seen, configuration.boot_options),
    ]

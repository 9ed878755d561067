"""What `riffle bench` measures. To add a benchmark, add it to what `everything` returns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from riffle.bench import attestation, pauses, randomization, variants, web, workloads
from riffle.bench.model import Benchmark, Side, Study, System, Workload
from riffle.bench.systems import (
    DEFENCES,
    LINUX,
    LINUX_WITH_PORTS,
    UNDEFENDED,
    built_without,
    riffle,
    still,
)
from riffle.bench.workloads import MICROBENCHMARKS, NOT_IN_MEAN, WORKLOADS

MICRO_MILLISECONDS = 100
BRIEF_MICRO_MILLISECONDS = 30
QUICK_PROGRAMS = ("lua-allocate", "speedtest1")
PERIODS = ("1s", "500ms", "200ms", "100ms", "50ms")
SCALES = {
    "processes": 1000,
    "files": 1000,
    "names": 50_000,
    "mappings": 20_000,
    "objects": 10_000_000,
    "clients": 500,
}
SCALE_FACTOR = 10
# A kind and a count, by the row's name. A tenth of the file is still more than the cache holds.
DISK_SCALES = {"file-size": ("file-size", 16_000), "million-names": ("names", 1_000_000)}
# Each starts a port, which has nothing to do.
IDLE_COMMANDS = {"lua": "lua -e ''", "bzip2": "bzip2", "sqlite": "sqlite -version", "busybox": "wc"}
IDLE_STARTS = 10
LARGE_ROOT_BYTES = 17 << 30  # it has an inode for every 16 KiB


def _micro(subject: System) -> Iterator[Benchmark]:
    for name in MICROBENCHMARKS:
        ours, theirs = (
            workloads.micro(name, MICRO_MILLISECONDS, for_linux=it) for it in (False, True)
        )
        baseline = None if name == "ipc" else Side(LINUX, theirs)
        yield Benchmark(
            f"micro/{name}",
            Side(subject, ours),
            baseline,
            is_quick=True,
            is_in_mean=name not in NOT_IN_MEAN,
        )


def _programs(subject: System) -> Iterator[Benchmark]:
    for name, workload in workloads.whole_programs().items():
        yield Benchmark(
            f"programs/{name}",
            Side(subject, workload),
            Side(LINUX_WITH_PORTS, workload),
            is_quick=True,
            measures_memory=workload.client is None,
        )


def each_defence(group: str, name: str, ours: Side, on_linux: Side | None) -> Iterator[Benchmark]:
    """`ours` is the baseline, and each subject the same workload on another system."""
    subjects = {defence: Side(system, ours.workload) for defence, system in DEFENCES.items()}
    for defence, subject in (subjects | ({"linux": on_linux} if on_linux else {})).items():
        yield Benchmark(
            f"{group}/{defence}/{name}",
            subject,
            ours,
            is_quick=name in QUICK_PROGRAMS,
            is_long=group == "defences",
            is_in_mean=name not in NOT_IN_MEAN,
            measures_memory=not (ours.workload.client or ours.workload.counted_command),
            counts_instructions=not ours.workload.counted_command,
        )


def _defences() -> Iterator[Benchmark]:
    for name, workload in workloads.whole_programs().items():
        on_linux = Side(LINUX_WITH_PORTS, workload)
        yield from each_defence("defences", name, Side(UNDEFENDED, workload), on_linux)
    for name in MICROBENCHMARKS:
        workload = workloads.micro(name, BRIEF_MICRO_MILLISECONDS, for_linux=False)
        yield from each_defence("micro-defences", name, Side(UNDEFENDED, workload), None)


def _against_asr_off(name: str, port: str, workload: Workload | None = None) -> Benchmark:
    workload = workload or WORKLOADS[name]
    subject, baseline = (
        replace(
            workload,
            command=f"PATH=$PWD/bin:$PATH; {workload.command}",
            inputs=(*workload.inputs, randomization.programs(port, randomized=it)),
        )
        for it in (True, False)
    )
    return Benchmark(
        f"asr/{name}", Side(still(), subject), Side(built_without(still(), "asr"), baseline)
    )


def _pair(name: str, workload: str, subject: System, baseline: System) -> Benchmark:
    return Benchmark(name, Side(subject, WORKLOADS[workload]), Side(baseline, WORKLOADS[workload]))


def _each_paper() -> Iterator[Benchmark]:
    """The workloads that each defence's own page of the manual reports."""
    yield _against_asr_off("objects", "lua")
    yield _against_asr_off("bzip2", "bzip2")
    yield _against_asr_off("sqlite", "sqlite")
    yield _against_asr_off("source-tree", "busybox")
    for port, command in IDLE_COMMANDS.items():
        starts = Workload(f"{command} </dev/null >/dev/null; " * IDLE_STARTS)
        yield replace(_against_asr_off(f"exec-{port}", port, starts), is_in_mean=False)
    for name in ("sort", "sed", "awk", "tar", "trees"):
        benchmark = _pair(f"heap/{name}", name, still("heap=bounds"), still("heap=plain"))
        yield replace(benchmark, measures_memory=name in ("sort", "trees"), is_long=name == "trees")
    for option in ("isolation", "ptrand", "xom"):
        for name in ("compute", "source-tree"):
            yield _pair(f"{option}/{name}", name, still(), still(f"{option}=off"))
    yield _pair("btbflush/source-tree", "source-tree", still("btbflush=on"), still())
    for name in ("compute", "source-tree"):
        for period in PERIODS:
            in_turn = riffle(f"rerand={period}", "lifetime=off")
            benchmark = _pair(f"rerand/{name}-{period}", name, in_turn, still())
            yield replace(benchmark, counts_every_move=True, is_quick=name == "compute")
    yield Benchmark(
        "linux/null-calls",
        Side(still(), workloads.null_calls(for_linux=False)),
        Side(LINUX, workloads.null_calls(for_linux=True)),
    )


def _iommu() -> Iterator[Benchmark]:
    """The cost is the emulated device's, so it shows in time and not in instructions."""
    reads = workloads.micro("uncached-read", MICRO_MILLISECONDS, for_linux=False)
    for name, workload in (("uncached-read", reads), ("download", web.DOWNLOAD)):
        yield Benchmark(
            f"iommu/{name}", Side(still(), workload), Side(still("iommu=off"), workload)
        )


def _bounds() -> Iterator[Benchmark]:
    for name, workload in workloads.whole_programs().items():
        yield Benchmark(
            f"bounds/{name}",
            Side(still(), workload),
            Side(built_without(still(), "bounds"), workload),
            measures_memory=workload.client is None,
        )


def _lifetime() -> Iterator[Benchmark]:
    for name, workload in workloads.whole_programs().items():
        subject, baseline = (Side(system, workload) for system in (riffle(), still()))
        yield Benchmark(f"lifetime/{name}", subject, baseline, counts_every_move=True)


def _control_flow() -> Iterator[Benchmark]:
    without = built_without(still(), "cfi")
    for name, workload in workloads.whole_programs().items():
        yield Benchmark(f"cfi/{name}", Side(still(), workload), Side(without, workload))
    for name in MICROBENCHMARKS:
        workload = workloads.micro(name, BRIEF_MICRO_MILLISECONDS, for_linux=False)
        yield Benchmark(
            f"micro-cfi/{name}",
            Side(still(), workload),
            Side(without, workload),
            is_in_mean=name not in NOT_IN_MEAN,
        )


def _attestation() -> Iterator[Benchmark | Study]:
    for name, workload in (
        ("compute", WORKLOADS["compute"]),
        ("null-calls", workloads.null_calls(for_linux=False)),
    ):
        subject, baseline = (Side(it, workload) for it in (attestation.WITH_IDLE_ENGINE, still()))
        yield Benchmark(f"attest/engine-off-{name}", subject, baseline)
    yield Study(attestation.ENGINE_NAME, attestation.measure_engine)
    yield Study(attestation.LOCKS_NAME, attestation.measure_locks)


def _against_a_tenth(name: str, system: System, kind: str, count: int) -> Benchmark:
    return Benchmark(
        f"scaling/{name}",
        Side(system, workloads.scaling(kind, count)),
        Side(system, workloads.scaling(kind, count // SCALE_FACTOR)),
        is_long=True,
    )


def _scaling(subject: System) -> Iterator[Benchmark]:
    for kind, count in (SCALES | workloads.CROWDS).items():
        yield _against_a_tenth(kind, subject, kind, count)
    for name, (kind, count) in DISK_SCALES.items():
        yield _against_a_tenth(name, replace(subject, root_bytes=LARGE_ROOT_BYTES), kind, count)


def everything(boot_options: Sequence[str] = ()) -> list[Benchmark | Study]:
    """The options go to the groups that measure Riffle as it boots by default."""
    subject = riffle(*boot_options)
    return [
        *_micro(subject),
        *_programs(subject),
        *_defences(),
        *_each_paper(),
        *_iommu(),
        *_bounds(),
        *_lifetime(),
        *_control_flow(),
        Study(pauses.NAME, pauses.measure, is_quick=True),
        Study(pauses.STATE_NAME, pauses.measure_state),
        Study(variants.STRUCTS_NAME, variants.measure_structs),
        Study(variants.PADDING_NAME, variants.measure_padding),
        *_attestation(),
        *_scaling(subject),
    ]

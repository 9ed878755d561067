"""What `riffle bench` measures. To add a benchmark, add it to what `everything` returns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from riffle.bench import (
    applications,
    attestation,
    consistency,
    defences,
    guessing,
    leaks,
    pauses,
    randomization,
    variants,
    web,
    workloads,
)
from riffle.bench.model import Benchmark, Side, Study, System, Workload
from riffle.bench.systems import (
    LINUX,
    LINUX_WITH_PORTS,
    built_without,
    riffle,
    still,
)
from riffle.bench.workloads import MICROBENCHMARKS, NOT_IN_MEAN, WORKLOADS

MICRO_MILLISECONDS = 400  # so that most runs meet the moves, which come once a second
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
RANDOMIZED_PORTS = {
    "objects": "lua",
    "bzip2": "bzip2",
    "sqlite": "sqlite",
    "source-tree": "busybox",
}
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


def _applications(subject: System) -> Iterator[Benchmark]:
    for name, make in applications.WORKLOADS.items():
        ours, theirs = (make(for_linux=it) for it in (False, True))
        yield Benchmark(
            f"programs/{name}",
            Side(subject, ours),
            Side(LINUX_WITH_PORTS, theirs),
            measures_memory=ours.client is None,
        )


def _malloc_by_size() -> Iterator[Benchmark]:
    for size in workloads.MALLOC_SIZES:
        ours, theirs = (
            workloads.micro(f"malloc-{size}", MICRO_MILLISECONDS, for_linux=it)
            for it in (False, True)
        )
        yield Benchmark(f"malloc-sizes/{size}", Side(still(), ours), Side(LINUX, theirs))


def _defences() -> Iterator[Benchmark]:
    """The release's programs are built anew with and without bounds, but not for the others."""
    for name, workload in workloads.whole_programs().items():
        for benchmark in defences.each("defences", name, workload, workload, rebuilt={"bounds"}):
            yield replace(benchmark, is_quick=name in QUICK_PROGRAMS)
    for name in MICROBENCHMARKS:
        workload = workloads.micro(name, BRIEF_MICRO_MILLISECONDS, for_linux=False)
        for benchmark in defences.each("micro-defences", name, workload, None, rebuilt=()):
            yield replace(benchmark, is_in_mean=name not in NOT_IN_MEAN)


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
    # These are the two trees that `defences/asr` needs anyway.
    randomized, plain = built_without(still(), "cfi"), built_without(still(), "asr", "cfi")
    return Benchmark(f"asr/{name}", Side(randomized, subject), Side(plain, baseline))


def _without_metadata(randomized: Benchmark) -> Benchmark:
    return replace(
        randomized,
        name=randomized.name.replace("asr/", "asr-no-metadata/"),
        subject=replace(
            randomized.subject, system=variants.without_metadata(randomized.subject.system)
        ),
    )


def _pair(name: str, workload: str, subject: System, baseline: System) -> Benchmark:
    return Benchmark(name, Side(subject, WORKLOADS[workload]), Side(baseline, WORKLOADS[workload]))


def _each_paper() -> Iterator[Benchmark]:
    """The workloads that each defence's own page of the manual reports."""
    randomized = [_against_asr_off(name, port) for name, port in RANDOMIZED_PORTS.items()]
    yield from map(_without_metadata, randomized)
    yield from randomized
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
            yield replace(benchmark, is_quick=name == "compute")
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


def _attestation() -> Iterator[Benchmark | Study]:
    for name, workload in (
        ("compute", WORKLOADS["compute"]),
        ("null-calls", workloads.null_calls(for_linux=False)),
    ):
        subject, baseline = (Side(it, workload) for it in (attestation.WITH_IDLE_ENGINE, still()))
        yield Benchmark(f"attest/engine-off-{name}", subject, baseline)
    yield Study(attestation.ENGINE_NAME, attestation.measure_engine)
    yield Study(attestation.LOCKS_NAME, attestation.measure_locks)
    yield Study(consistency.DETECTION_NAME, consistency.measure_detection)
    yield Study(consistency.DOWNTIME_NAME, consistency.measure_downtime)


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
        *_applications(subject),
        *_malloc_by_size(),
        *_defences(),
        *_each_paper(),
        *_iommu(),
        Study(pauses.NAME, pauses.measure, is_quick=True),
        Study(pauses.STATE_NAME, pauses.measure_state),
        Study(variants.STRUCTS_NAME, variants.measure_structs),
        Study(variants.PADDING_NAME, variants.measure_padding),
        Study(guessing.NAME, guessing.measure),
        Study(leaks.KNOWLEDGE_NAME, leaks.measure_knowledge),
        Study(leaks.GADGETS_NAME, leaks.measure_gadgets),
        *_attestation(),
        *_scaling(subject),
    ]

"""What `riffle bench` measures. To add a benchmark, add an entry to BENCHMARKS."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from riffle import emulator, linux
from riffle.bench import randomization
from riffle.host import run_quietly
from riffle.machine import Configuration
from riffle.paths import BUILD, ROOT
from riffle.sources import fetch

SCRIPTS = ROOT / "test" / "bench"


@dataclass(frozen=True)
class Workload:
    """A shell command, whose output must be the same in every run and on both sides."""

    command: str
    # Each is given an empty folder, and returns a file or folder to put beside the command.
    inputs: Sequence[Callable[[Path], Path]] = ()
    setup: str = "true"  # runs once in the guest, and is not measured


@dataclass(frozen=True)
class Benchmark:
    """A workload under two configurations. Ratios are of the subject to the baseline."""

    name: str  # group/workload
    workload: Workload
    subject: Configuration
    baseline: Configuration
    measures_memory: bool = False
    # Inputs that only one side gets, and a step that makes what a configuration names.
    subject_inputs: Sequence[Callable[[Path], Path]] = ()
    baseline_inputs: Sequence[Callable[[Path], Path]] = ()
    prepare: Callable[[], None] | None = None


def booted_with(*options: str) -> Configuration:
    """No component moves unless the options say so, because that is a cost of its own."""
    return Configuration("riffle", boot_options=("rerand=off", *options))


def script(name: str) -> Callable[[Path], Path]:
    return lambda _: SCRIPTS / name


def source_tree(scratch: Path) -> Path:
    """Real files that every checkout has: the headers in the emulator's pinned source."""
    tarball = fetch(emulator.RECIPE.sources[0])
    members = ("--wildcards", "--no-wildcards-match-slash", "*/include", "--strip-components=1")
    run_quietly("tar", "--extract", "--file", tarball, "--directory", scratch, *members)
    return scratch / "include"


def source_text(scratch: Path) -> Path:
    """The same files, end to end."""
    text = scratch / "text"
    text.write_bytes(b"".join(map(Path.read_bytes, sorted(source_tree(scratch).rglob("*.h")))))
    return text


def for_both_systems(name: str) -> Callable[[Path], Path]:
    """A folder with the program built for each, under the name that `uname` prints there."""

    def make(scratch: Path) -> Path:
        folder = scratch / name
        folder.mkdir()
        shutil.copy(BUILD / "programs" / name, folder / "Riffle")
        linux.compile_program(folder / "Linux", SCRIPTS / f"{name}.c")
        return folder

    return make


def against_asr_off(name: str, port: str) -> Benchmark:
    workload = WORKLOADS[name]
    return Benchmark(
        f"asr/{name}",
        replace(workload, command=f"PATH=$PWD/bin:$PATH; {workload.command}"),
        subject=booted_with(),
        baseline=replace(
            booted_with(),
            boot_image=randomization.PLAIN_IMAGES / "boot.iso",
            system_image=randomization.PLAIN_IMAGES / "system.img",
        ),
        subject_inputs=[randomization.programs(port, randomized=True)],
        baseline_inputs=[randomization.programs(port, randomized=False)],
        prepare=randomization.build_plain_system,
    )


WORKLOADS = {
    "objects": Workload("lua objects.lua", [script("objects.lua")]),
    "bzip2": Workload("bzip2 <text >packed && bzip2 -d <packed | wc -c", [source_text]),
    "sqlite": Workload("rm -f db && sqlite -bail db <queries.sql", [script("queries.sql")]),
    "sort": Workload("sort text >sorted && wc -c <sorted", [source_text]),
    "sed": Workload(
        "sed 's/int\\([0-9]*\\)_t/i\\1/g' text >edited && wc -c <edited", [source_text]
    ),
    "tar": Workload("tar cf tree.tar include && tar tf tree.tar | wc -l", [source_tree]),
    "trees": Workload("lua trees.lua 14", [script("trees.lua")]),
    "compute": Workload("lua compute.lua 60", [script("compute.lua")]),
    "source-tree": Workload(
        "cp -r include copy && grep -rl uint64_t copy | wc -l && rm -r copy", [source_tree]
    ),
    "null-calls": Workload("null_calls/$(uname)", [for_both_systems("null_calls")]),
}

BENCHMARKS = [
    against_asr_off("objects", "lua"),
    against_asr_off("bzip2", "bzip2"),
    against_asr_off("sqlite", "sqlite"),
    against_asr_off("source-tree", "busybox"),
    *(
        Benchmark(
            f"heap/{name}",
            WORKLOADS[name],
            subject=booted_with("heap=bounds"),
            baseline=booted_with("heap=plain"),
            measures_memory=name in ("sort", "trees"),
        )
        for name in ("sort", "sed", "tar", "trees")
    ),
    *(
        Benchmark(f"{option}/{name}", WORKLOADS[name], booted_with(), booted_with(f"{option}=off"))
        for option in ("isolation", "ptrand")
        for name in ("compute", "source-tree")
    ),
    *(
        Benchmark(
            f"rerand/{name}-{period}",
            WORKLOADS[name],
            booted_with(f"rerand={period}"),
            booted_with(),
        )
        for period in ("1s", "100ms")
        for name in ("compute", "source-tree")
    ),
    Benchmark(
        "btbflush/source-tree",
        WORKLOADS["source-tree"],
        booted_with("btbflush=on"),
        booted_with(),
    ),
    Benchmark(
        "linux/null-calls",
        WORKLOADS["null-calls"],
        subject=booted_with(),
        baseline=Configuration("riffle", os="linux"),
    ),
]

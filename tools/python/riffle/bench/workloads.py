"""The commands that are measured, and the files that they need."""

import shutil
from functools import cache
from pathlib import Path

from riffle import linux
from riffle.bench import web
from riffle.bench.model import Input, Timing, Workload
from riffle.building.port_builds import built_for_linux
from riffle.building.sources import fetch
from riffle.guest import emulator
from riffle.host import run_quietly
from riffle.paths import BUILD, ROOT, locked

SCRIPTS = ROOT / "bench"
RIFFLE = ROOT / "tools" / "riffle"
THIRD_PARTY = BUILD / "third-party"
BLOCK_BYTES = 1 << 16
# The ports, by the names that they are run under.
LINUX_PORTS = {name: name for name in ("awk", "busybox", "bzip2", "dash", "lua", "make", "tcc")} | {
    "sqlite": "sqlite3"
}
MICROBENCHMARKS = (
    *("null", "read", "stat", "open-close", "pipe-latency", "pipe-bandwidth", "signal"),
    *("context-switch", "fork", "exec", "page-fault", "mmap", "create-delete", "cached-read"),
    *("uncached-read", "tcp-latency", "tcp-bandwidth", "malloc", "ipc"),
    *("mutex", "thread", "condition", "local-latency", "local-bandwidth"),
)
MALLOC_SIZES = ("16", "256", "4k", "64k", "1m", "64m")
# These are more the C library's work than the system's.
NOT_IN_MEAN = ("malloc", "mutex", "thread", "condition")
CROWDS = {
    "readers": 1000,
    "flock-waiters": 1000,
    "lock-waiters": 1000,
    "locks": 10_000,
    "pipes": 60_000,
    "sleepers": 3000,
    "jobs": 2000,
    "working-folders": 5000,
    "listing-places": 10_000,
}


@cache
def script(name: str) -> Input:
    return lambda _: SCRIPTS / name


@cache
def program(name: str, *, for_linux: bool) -> Input:
    """One of bench's: a C file, or a folder of them."""

    def make(scratch: Path) -> Path:
        if not for_linux:
            return BUILD / "programs" / name
        sources = [*SCRIPTS.glob(f"{name}.c"), *sorted(SCRIPTS.glob(f"{name}/*.c"))]
        linux.compile_like_riffle(scratch / name, *sources)
        return scratch / name

    return make


def _extract(tarball: Path, scratch: Path, pattern: str) -> None:
    members = ("--wildcards", "--no-wildcards-match-slash", pattern, "--strip-components=1")
    run_quietly("tar", "--extract", "--file", tarball, "--directory", scratch, *members)


@cache
def _headers() -> Path:
    """Unpacking takes seconds, so the build tree keeps them."""
    source = emulator.RECIPE.sources[0]
    folder = BUILD / "bench" / f"headers-{source.sha256[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / "lock", "unpacking the headers"):
        if not (folder / "complete").exists():
            _extract(fetch(source), folder, "*/include")
            (folder / "complete").touch()
    return folder / "include"


def source_tree(_scratch: Path) -> Path:
    """Real files that every checkout has: the headers in the emulator's pinned source."""
    return _headers()


def source_text(scratch: Path) -> Path:
    """The same files, end to end."""
    text = scratch / "text"
    text.write_bytes(b"".join(map(Path.read_bytes, sorted(_headers().rglob("*.h")))))
    return text


def lua_sources(scratch: Path) -> Path:
    folder = scratch / "lua-sources"
    shutil.copytree(THIRD_PARTY / "lua" / "source", folder)
    shutil.copy(SCRIPTS / "devtools.mk", folder / "Makefile")
    return folder


def linux_userland(scratch: Path) -> Path:
    """Riffle's /bin, built for Linux. Its tcc gets Riffle's headers, and so has the same work."""
    folder = scratch / "bin"
    for port, name in LINUX_PORTS.items():
        result = built_for_linux(port)
        linux.compile_like_riffle(folder / name, result / "program.o")
        shutil.copytree(result / "root" / "bin", folder, symlinks=True, dirs_exist_ok=True)
    linux.compile_like_riffle(folder / "speedtest1", built_for_linux("sqlite") / "speedtest1.o")
    bitcode = built_for_linux("busybox") / "httpd.a"
    linux.compile_like_riffle(folder / "httpd", "-fuse-ld=lld", "-Wl,--undefined=main", bitcode)
    usr = folder / "usr"
    shutil.copytree(THIRD_PARTY / "tcc" / "root" / "usr", usr)
    shutil.copytree(BUILD / "sysroot" / "include", usr / "include")
    shutil.copy(BUILD / "userland" / "ports" / "libc.a", usr / "lib")
    return folder


def micro(name: str, milliseconds: int, *, for_linux: bool) -> Workload:
    return Workload(
        f"./micro {name} --ms {milliseconds}",
        (program("micro", for_linux=for_linux),),
        timing=Timing.GUEST,
        counted_command=f"./micro {name} --count {{count}}",
        disk_bytes=BLOCK_BYTES if name == "uncached-read" else 0,
    )


def scaling(kind: str, count: int) -> Workload:
    name = "crowds" if kind in CROWDS else "scaling"
    return Workload(
        f"./{name} {kind} {count}",
        (program(name, for_linux=False),),
        timing=Timing.GUEST,
        # Wiping its frames is a part of the cost, which a short run would otherwise escape.
        counted_command=f"./{name} {kind} {{count}} && sleep 1",
        counted_operations=count,
    )


def null_calls(*, for_linux: bool) -> Workload:
    return Workload("./null_calls", (program("null_calls", for_linux=for_linux),))


WORKLOADS = {
    "objects": Workload("lua objects.lua", (script("objects.lua"),)),
    "bzip2": Workload("bzip2 <text >packed && bzip2 -d <packed | wc -c", (source_text,)),
    "sqlite": Workload("rm -f db && sqlite -bail db <queries.sql", (script("queries.sql"),)),
    "sort": Workload("sort text >sorted && wc -c <sorted", (source_text,)),
    "sed": Workload(
        "sed 's/int\\([0-9]*\\)_t/i\\1/g' text >edited && wc -c <edited", (source_text,)
    ),
    "awk": Workload(
        "awk -f words.awk words",
        (script("words.awk"), source_text),
        setup="head -c 900000 text >words",
    ),
    "tar": Workload("tar cf tree.tar include && tar tf tree.tar | wc -l", (source_tree,)),
    "trees": Workload("lua trees.lua 14", (script("trees.lua"),)),
    "compute": Workload("lua compute.lua 60", (script("compute.lua"),)),
    "source-tree": Workload(
        "cp -r include copy && grep -rl uint64_t copy | wc -l && rm -r copy", (source_tree,)
    ),
}


def whole_programs() -> dict[str, Workload]:
    """Each takes about a second."""
    return {
        "lua-compute": WORKLOADS["compute"],
        "lua-allocate": Workload("lua trees.lua 11", (script("trees.lua"),)),
        "speedtest1": Workload(
            "speedtest1 --size 2 --verify speed.db >report && grep Hash: report",
        ),
        "bzip2": Workload(
            "bzip2 <part >packed && bzip2 -d <packed | cmp - part && wc -c <packed",
            (source_text,),
            setup="head -c 1800000 text >part",
        ),
        "awk": WORKLOADS["awk"],
        "httpd": web.WORKLOAD,
        "devtools": Workload("sh devtools.sh", (script("devtools.sh"), lua_sources, source_tree)),
    }

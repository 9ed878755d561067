"""The whole programs that are not in the release, each built for Riffle and for Linux."""

import random
import shutil
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path

from riffle.bench import linux_ports
from riffle.bench.model import SERVED_PORT, Input, Workload
from riffle.bench.workloads import SCRIPTS, program, script
from riffle.errors import RiffleError
from riffle.guest.network import HOST_ADDRESS
from riffle.host import find_tool
from riffle.ports import building, catalogue

THREAD_JOBS = 70_000
CONNECTIONS = 10
PAGE = random.Random(0).randbytes(2 << 10).hex()  # 4 KiB
NGINX_REQUESTS = 1000
REDIS_REQUESTS = 800  # of each kind
REDIS_KINDS = "set,get,incr,lpush,hset"
CLIENT_SECONDS = 1800
NINJA_SOURCES = 200
NINJA_VARIANTS = 20
# What CPython imports to start, and for records.py.
PYTHON_MODULES = (
    *("os", "copyreg", "enum", "functools", "heapq", "keyword", "operator", "reprlib", "types"),
    *("collections/*", "json/*", "re/*", "encodings/__init__", "encodings/aliases"),
    "encodings/utf_8",
)
PYTHON_LIBRARY = "lib/python3.11"


def _installed(port: str, *, for_linux: bool) -> Path:
    found = catalogue.find(port)
    return (linux_ports.built(found) if for_linux else building.built(found) / "root") / "usr"


@cache
def _port(port: str, path: str, *, for_linux: bool) -> Input:
    """One of a port's programs, which may be installed as a link to another."""

    def make(scratch: Path) -> Path:
        return Path(shutil.copy(_installed(port, for_linux=for_linux) / path, scratch))

    return make


def _client(tool: str, package: str, *words: str | int | Path) -> str:
    """Return its last line."""
    command = [find_tool(tool, package), *map(str, words)]
    try:
        result = subprocess.run(
            command, capture_output=True, text=True, timeout=CLIENT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise RiffleError(f"{tool} had not finished after {CLIENT_SECONDS} s") from None
    if result.returncode != 0:
        raise RiffleError(f"{tool} failed: {(result.stderr or result.stdout).strip()}")
    return result.stdout.strip().rpartition("\n")[2]


def _nginx_home(scratch: Path) -> Path:
    home = scratch / "nginx-home"
    (home / "site").mkdir(parents=True)
    (home / "site" / "page").write_text(PAGE)
    shutil.copy(SCRIPTS / "nginx.conf", home)
    return home


def _run_wrk(port: int) -> bytes:
    load = ("--threads=1", f"--connections={CONNECTIONS}", f"--duration={CLIENT_SECONDS}s")
    check = (f"--script={SCRIPTS / 'requests.lua'}", f"http://{HOST_ADDRESS}:{port}/page")
    verdict = _client("wrk", "wrk", *load, *check, "--", NGINX_REQUESTS, PAGE)
    if verdict != f"{NGINX_REQUESTS} right answers":
        raise RiffleError(f"nginx did not answer all of wrk's requests: {verdict}")
    return verdict.encode()


def _nginx(*, for_linux: bool) -> Workload:
    return Workload(
        './nginx -p "$PWD/nginx-home" -c nginx.conf -e stderr',
        (_port("nginx", "sbin/nginx", for_linux=for_linux), _nginx_home),
        client=_run_wrk,
    )


def _run_redis_benchmark(port: int) -> bytes:
    server = ("-h", HOST_ADDRESS, "-p", port)
    load = ("-n", REDIS_REQUESTS, "-c", CONNECTIONS, "-t", REDIS_KINDS)
    _client("redis-benchmark", "redis-tools", *server, *load, "--csv")
    totals = "return redis.call('get', KEYS[1]) .. ' ' .. redis.call('llen', KEYS[2])"
    keys = ("counter:__rand_int__", "mylist")
    found = _client("redis-cli", "redis-tools", *server, "eval", totals, len(keys), *keys)
    if found.split() != [str(REDIS_REQUESTS)] * len(keys):
        raise RiffleError(f"after {REDIS_REQUESTS} requests, Redis's counter and list had {found}")
    # It would heed a signal only at its next tick, up to 100 ms later.
    _client("redis-cli", "redis-tools", *server, "shutdown", "nosave")
    return found.encode()


def _redis(*, for_linux: bool) -> Workload:
    options = f"--port {SERVED_PORT} --protected-mode no --save '' --maxclients 1000"
    return Workload(
        f"(./redis-server {options} &) | grep -q 'Ready to accept'",
        (_port("redis", "bin/redis-server", for_linux=for_linux),),
        client=_run_redis_benchmark,
    )


def _python_home(scratch: Path) -> Path:
    """Both systems get the same compiled modules, and only those that are needed."""
    library = _installed("python", for_linux=False) / PYTHON_LIBRARY
    home = scratch / "python-home"
    for source in (it for name in PYTHON_MODULES for it in library.glob(f"{name}.py")):
        copy = home / PYTHON_LIBRARY / source.relative_to(library).with_suffix(".pyc")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source.parent / "__pycache__" / f"{source.stem}.cpython-311.pyc", copy)
    return home


def _python(*, for_linux: bool) -> Workload:
    return Workload(
        'PYTHONHOME="$PWD/python-home" PYTHONHASHSEED=0 PYTHONUTF8=1 ./python3 records.py',
        (_port("python", "bin/python3", for_linux=for_linux), _python_home, script("records.py")),
    )


def _ninja_project(scratch: Path) -> Path:
    """Each variant compiles every source, and links the results."""
    project = scratch / "project"
    project.mkdir()
    sources = [f"source{number}.c" for number in range(NINJA_SOURCES)]
    for source in sources:
        (project / source).touch()
    lines = ["rule compile", "  command = cc $flags -c $in -o $out"]
    lines += ["rule link", "  command = cc $in -o $out"]
    for variant in range(NINJA_VARIANTS):
        objects = [f"out/{variant}/{source}.o" for source in sources]
        for output, source in zip(objects, sources, strict=True):
            lines += [f"build {output}: compile {source}", f"  flags = -DVARIANT={variant}"]
        lines.append(f"build out/{variant}/program: link {' '.join(objects)}")
    (project / "build.ninja").write_text("\n".join([*lines, ""]))
    return project


def _ninja(*, for_linux: bool) -> Workload:
    return Workload(
        "./ninja -C project -n >plan && wc -lc <plan",
        (_port("ninja", "bin/ninja", for_linux=for_linux), _ninja_project),
    )


def _threads(*, for_linux: bool) -> Workload:
    return Workload(f"./workers {THREAD_JOBS}", (program("workers", for_linux=for_linux),))


WORKLOADS: dict[str, Callable[..., Workload]] = {
    "threads": _threads,
    "nginx": _nginx,
    "redis": _redis,
    "python": _python,
    "ninja": _ninja,
}

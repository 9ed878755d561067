"""Builds the ports in other ways than the root image's, for tests and benchmarks."""

import re
from pathlib import Path

from riffle import linux
from riffle.building.sources import Source
from riffle.building.third_party import Recipe, cached_build
from riffle.host import find_tool, run_quietly
from riffle.paths import BUILD, ROOT

PORTS = ROOT / "userland" / "ports"
# A header of glibc's, and a line to follow it. dash's config.h renames the large-file calls, so
# they must not be declared as well.
LINUX_AMENDMENTS = {
    "dash": ("features.h", "#undef __USE_LARGEFILE64"),
}


def randomizing_options(seed: int) -> list[str]:
    return [f"--asr={seed}", "--asr-structs"]


def build_port(port: str, output: Path, *options: str) -> Path:
    source = BUILD / "third-party" / port / "source"
    own_options = (source / "options").read_text().split()
    arguments = ["-w", "-fno-strict-aliasing", *own_options, *options, *sorted(source.glob("*.c"))]
    run_quietly(ROOT / "tools" / "riffle", "cc", *map(str, arguments), "-o", output)
    return output


def sources_of(port: str) -> list[Source]:
    """Read them from the port's declaration, so that they are pinned in one place."""
    declaration = (PORTS / "CMakeLists.txt").read_text().partition(f"(NAME {port} ")[2]
    found = re.findall(r"SOURCE\s+(\S+)\s+(\S+)\s+(\w+)", declaration.partition(")")[0])
    return [Source(*words) for words in found]


def built_for_linux(port: str, *extra_options: str) -> Path:
    """Run the port's own recipe against glibc's headers. Return the folder of its `program.o`."""
    headers = BUILD / "bench" / "linux-headers" / "".join([port, *extra_options])
    headers.mkdir(parents=True, exist_ok=True)
    options = [*linux.CODE_FLAGS, *extra_options, ""]
    if port in LINUX_AMENDMENTS:
        name, line = LINUX_AMENDMENTS[port]
        (headers / name).parent.mkdir(exist_ok=True)
        (headers / name).write_text(f"#include_next <{name}>\n{line}\n")
        options.append("-I<CFGDIR>")
    (headers / "guest.cfg").write_text(" ".join(options))
    recipe = Recipe(
        name=f"{port}-for-linux",
        script=PORTS / port / "build.sh",
        sources=sources_of(port),
        inputs=[PORTS / port, PORTS / "common.sh", headers],
        environment={
            "HEADERS": str(headers),
            "CLANG": find_tool("clang-19", "clang-19"),
            "LLD": find_tool("ld.lld-19", "lld-19"),
        },
    )
    return cached_build(recipe)

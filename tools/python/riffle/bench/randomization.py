"""The two sides of the `asr` benchmarks: system and programs all randomized, or all not."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from riffle.building.build import cached_settings
from riffle.building.port_builds import build_port, randomizing_options
from riffle.building.sources import Source
from riffle.building.third_party import Recipe, cached_build
from riffle.host import run_quietly
from riffle.paths import BUILD, ROOT

RIFFLE = ROOT / "tools" / "riffle"
# --asr optimizes a program together with the C library. So must the baseline, to be a fair one.
WHOLE_PROGRAM = ("-flto", "-Wl,--fat-lto-objects")
PORTS = ROOT / "userland" / "ports"
BUSYBOX_APPLETS = ("cp", "grep", "rm", "wc")


@cache  # so that two benchmarks of a port share one link
def programs(port: str, *, randomized: bool) -> Callable[[Path], Path]:
    """A folder `bin` with the port's program in it, under the port's name."""

    def make(scratch: Path) -> Path:
        folder = scratch / "bin"
        folder.mkdir()
        seed = int(cached_settings()["RIFFLE_SEED"])
        if port == "busybox":
            _link_busybox(folder, [f"--asr={seed}"] if randomized else list(WHOLE_PROGRAM))
        else:
            options = randomizing_options(seed) if randomized else WHOLE_PROGRAM
            build_port(port, folder / port, "-O2", *options)
        return folder

    return make


def _busybox_bitcode() -> list[Path]:
    """The port's own source and recipe, with bitcode as the result."""
    pin = re.findall(r"SOURCE (busybox) (\S+)\s+(\w+)", (PORTS / "CMakeLists.txt").read_text())[0]
    headers = BUILD / "third-party" / "newlib-headers"
    recipe = Recipe(
        "busybox-bitcode",
        Path(__file__).with_name("busybox_bitcode.sh"),
        [Source(*pin)],
        [PORTS / "busybox", PORTS / "common.sh", headers],
        {"HEADERS": str(headers), "REAL_CLANG": cached_settings()["RIFFLE_CLANG"]},
    )
    result = cached_build(recipe)
    return [result / "applets.o", *sorted(result.glob("*.a"))]


def _link_busybox(folder: Path, options: list[str]) -> None:
    run_quietly(RIFFLE, "cc", "-O2", *options, *_busybox_bitcode(), "-o", folder / "busybox")
    for applet in BUSYBOX_APPLETS:
        (folder / applet).symlink_to("busybox")

"""The two sides of the `asr` benchmarks: system and programs all randomized, or all not."""

from collections.abc import Callable
from pathlib import Path

from riffle.build import cached_settings
from riffle.host import run_quietly
from riffle.paths import BUILD, ROOT
from riffle.port_builds import build_port, randomizing_options

PLAIN_TREE = BUILD / "asr-off"
PLAIN_IMAGES = PLAIN_TREE / "images"
RIFFLE = ROOT / "tools" / "riffle"
# --asr optimizes a program together with the C library. So must the baseline, to be a fair one.
WHOLE_PROGRAM = ("-flto", "-Wl,--fat-lto-objects")
BUSYBOX_APPLETS = ("cp", "grep", "rm", "wc")


def build_plain_system() -> None:
    options = ("--asr", "off", "--pool-size", "1")
    run_quietly(RIFFLE, "build", *options, environment={"RIFFLE_BUILD_DIR": str(PLAIN_TREE)})


def programs(port: str, *, randomized: bool) -> Callable[[Path], Path]:
    """A folder `bin` with the port's program in it, under the port's name."""

    def make(scratch: Path) -> Path:
        folder = scratch / "bin"
        folder.mkdir()
        seed = int(cached_settings()["RIFFLE_SEED"])
        if port == "busybox":
            _link_busybox(folder, [f"--asr={seed}"] if randomized else list(WHOLE_PROGRAM))
        else:
            options = randomizing_options(port, seed) if randomized else WHOLE_PROGRAM
            build_port(port, folder / port, "-O2", *options)
        return folder

    return make


def _link_busybox(folder: Path, options: list[str]) -> None:
    """Its port is native code, whose functions and data the placer moves but no pass changes."""
    code = BUILD / "third-party" / "busybox" / "program.o"
    run_quietly(RIFFLE, "cc", *options, code, "-o", folder / "busybox")
    for applet in BUSYBOX_APPLETS:
        (folder / applet).symlink_to("busybox")

"""The peer: Debian's kernel and busybox, with our init, on the machine that Riffle runs on.

The packages are unpacked into the cache, and never installed. docs/linux.md has the rest.
"""

import shlex
from functools import cache
from pathlib import Path

from riffle.building.sources import fetch_binary
from riffle.building.third_party import Recipe, cached_build
from riffle.host import find_tool, install_packages, listed_packages, run_quietly
from riffle.images.root import DEFAULT_BYTES, FORMAT_OPTIONS
from riffle.paths import ROOT

FOLDER = ROOT / "tools" / "linux"
KERNEL_PACKAGE = "linux-image-cloud-amd64"
BUSYBOX_PACKAGE = "busybox-static"
COMPILER_FLAGS = ("-std=c17", "-O2", "-D_GNU_SOURCE", "-static")
# Those of Riffle's programs, for whatever is measured on both systems.
CODE_FLAGS = (
    *("-fPIE", "-fno-omit-frame-pointer", "-fno-asynchronous-unwind-tables"),
    *("-ffunction-sections", "-fdata-sections", "-fno-strict-aliasing"),
)
# At a fixed address, unlike Riffle's: that is the faster for Linux, and how it links statically.
LINK_FLAGS = ("-Wl,--gc-sections", "-s")
# A panic ends the emulator at once. Self-tests would only slow the boot.
# Riffle has no defence against branch speculation by default, so Linux pays for none either.
KERNEL_OPTIONS = (
    "console=ttyS1 quiet panic=-1 pti=on cryptomgr.notests no_timer_check "
    "spectre_v2=off retbleed=off spec_rstack_overflow=off init_on_alloc=0 hardened_usercopy=off "
    "intel_iommu=on"
)
# `rep movsb` is at best as fast as `rep movsq`, and goes a byte at a time on stock QEMU or when
# counted. A fifth level slows every walk of the page tables, and each write of the protection keys
# empties the TLB. Riffle uses none of these in that way, so offering them would handicap Linux.
EMULATED_PROCESSOR = "max,-erms,-fsrm,-la57,-pku"


def _compiler() -> list[str]:
    install_packages(listed_packages("build"))
    return [find_tool("clang-19", "clang-19"), *COMPILER_FLAGS]


def compile_program(output: Path, *arguments: str | Path) -> None:
    """Build C sources, with any further flags, into a static program for the peer."""
    output.parent.mkdir(parents=True, exist_ok=True)
    run_quietly(*_compiler(), f"-I{ROOT}", "-o", output, *arguments, "-lm")


def compile_like_riffle(output: Path, *arguments: str | Path) -> None:
    """The same, with the flags that Riffle's programs get."""
    compile_program(output, *CODE_FLAGS, *LINK_FLAGS, *arguments)


def make_disk(path: Path) -> None:
    """Format an empty disk like Riffle's root, and add the index that Linux needs for speed."""
    with path.open("xb") as file:
        file.truncate(DEFAULT_BYTES)
    run_quietly(find_tool("mke2fs", "e2fsprogs"), "-qF", *FORMAT_OPTIONS, "-O", "dir_index", path)


@cache
def images() -> Path:
    """Return the folder of `vmlinuz` and `initramfs`, making them first if need be."""
    recipe = Recipe(
        name="linux",
        script=FOLDER / "initramfs.sh",
        sources=(),
        inputs=[
            FOLDER,
            ROOT / "interfaces" / "protocols" / "init.h",
            ROOT / "userland" / "init",
            ROOT / "userland" / "common" / "shell.h",
            ROOT / "userland" / "etc",
        ],
        environment={
            "KERNEL": str(fetch_binary(KERNEL_PACKAGE, is_alias=True)),
            "BUSYBOX": str(fetch_binary(BUSYBOX_PACKAGE)),
            "COMPILE": shlex.join(_compiler()),
        },
    )
    return cached_build(recipe)


def boot_options(*, emulated: bool) -> list[str]:
    """Return what to add to the emulator's command. Of two -cpu options, the last one counts."""
    folder = images()
    return [
        *(("-cpu", EMULATED_PROCESSOR) if emulated else ()),
        *("-kernel", str(folder / "vmlinuz"), "-initrd", str(folder / "initramfs")),
        *("-append", KERNEL_OPTIONS),
    ]

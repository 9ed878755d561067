"""Builds a port in two cached steps, so that a change to the C library only links it again."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from riffle.building.build import build
from riffle.building.third_party import Recipe, cached_build
from riffle.cc.llvm_libraries import CXX_FOLDER, standard_headers
from riffle.host import listed_packages
from riffle.paths import BUILD, LIBC, ROOT, SYSROOT
from riffle.ports.catalogue import RECIPES, Port

STEPS = RECIPES / "steps"


def _libraries(port: Port, has_bitcode: bool) -> list[Path]:
    """Those of an --asr program need bitcode too, or their code could not move with its own."""
    found = [
        it
        for need in port.needs
        for it in (_compiled(need, has_bitcode), *_libraries(need, has_bitcode))
    ]
    return list(dict.fromkeys(found))


@cache
def _compiled(port: Port, has_bitcode: bool) -> Path:
    """Return a folder with `root`, which is all that the port installs, and `links`."""
    recipe = Recipe(
        name=f"{port.name}-compiled",
        script=STEPS / "compile.sh",
        sources=[port.source],
        inputs=[ROOT / "tools" / "env", *standard_headers(SYSROOT)],
        environment={
            "PORT_SCRIPT": port.script,
            "PORT_PREFIXES": ":".join(f"{it}/root/usr" for it in _libraries(port, has_bitcode)),
            "PORT_CC_OPTIONS": "-flto -ffat-lto-objects" if has_bitcode else "",
        },
        packages=listed_packages("env"),
    )
    return cached_build(recipe)


@cache
def built(port: Port) -> Path:
    """Return a folder with `root`, for the guest, and `debug`, for backtraces."""
    build("images", "component_kit", "runner")
    recipe = Recipe(
        name=f"{port.name}-linked",
        script=STEPS / "link.sh",
        sources=[],
        inputs=[LIBC, CXX_FOLDER, *([BUILD / "plugins"] if port.is_randomized else [])],
        environment={
            "COMPILED": str(_compiled(port, port.is_randomized)),
            "PORT_LINK_OPTIONS": "--asr --cfi" if port.is_randomized else "",
        },
    )
    return cached_build(recipe)


def trees_of(ports: Sequence[Port]) -> list[Path]:
    """Build the ports, and return the folders whose contents the guest gets."""
    return [it for port in ports for it in (built(port) / "root", port.files) if it.is_dir()]

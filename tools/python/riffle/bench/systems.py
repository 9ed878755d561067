"""The systems that benchmarks run on."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from riffle.bench import workloads
from riffle.bench.model import System
from riffle.guest.machine import Configuration
from riffle.host import run_quietly
from riffle.paths import BUILD

OFF = {
    "rerand": "off",
    "heap": "plain",
    "isolation": "off",
    "ptrand": "off",
    "iommu": "off",
    "xom": "off",
}
BUILD_OPTIONS = {
    "asr": ("--asr", "off"),
    "bounds": ("--without", "bounds"),
    "cfi": ("--without", "call-targets", "--without", "shadow-stack"),
}


def riffle(*options: str) -> System:
    return System(Configuration(boot_options=options))


def still(*options: str) -> System:
    """No component moves, because that is a cost of its own."""
    return riffle("rerand=off", *options)


@cache  # so that systems of one tree compare equal
def _builder(tree: Path, *options: str) -> Callable[[], None]:
    def build() -> None:
        run_quietly(
            workloads.RIFFLE, "build", *options, environment={"RIFFLE_BUILD_DIR": str(tree)}
        )

    return build


def built_without(system: System, *defences: str) -> System:
    """The same, from a tree of its own that lacks some of BUILD_OPTIONS."""
    tree = BUILD / ("-".join(defences) + "-off")
    configuration = replace(
        system.configuration,
        boot_image=tree / "images" / "boot.iso",
        system_image=tree / "images" / "system.img",
    )
    if {"bounds", "cfi"} & set(defences):
        configuration = replace(configuration, release_image=tree / "images" / "release.img")
    options = (word for defence in defences for word in BUILD_OPTIONS[defence])
    return System(configuration, prepare=_builder(tree, *options))


def _built_with(system: System, defence: str) -> System:
    return built_without(system, *(it for it in BUILD_OPTIONS if it != defence))


def _only(defence: str | None = None) -> System:
    """Every boot option is off, but for one that keeps its default."""
    return riffle(*(f"{key}={value}" for key, value in OFF.items() if key != defence))


LINUX = System(Configuration(os="linux"))
LINUX_WITH_PORTS = replace(LINUX, userland=workloads.linux_userland)
UNDEFENDED = built_without(_only(), *BUILD_OPTIONS)
DEFENCES = {
    "asr": _built_with(_only(), "asr"),
    # With asr, without which a move would change nothing but bases.
    "rerand": _built_with(_only("rerand"), "asr"),
    "bounds": _built_with(_only(), "bounds"),
    "cfi": _built_with(_only(), "cfi"),
    **{it: built_without(_only(it), *BUILD_OPTIONS) for it in ("heap", "isolation", "ptrand")},
    "all": riffle(),
}

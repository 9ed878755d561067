"""The systems that benchmarks run on."""

from dataclasses import replace

from riffle.bench import randomization, workloads
from riffle.bench.model import System
from riffle.guest.machine import Configuration

OFF = {"rerand": "off", "heap": "plain", "isolation": "off", "ptrand": "off"}


def riffle(*options: str) -> System:
    return System(Configuration(boot_options=options))


def still(*options: str) -> System:
    """No component moves, because that is a cost of its own."""
    return riffle("rerand=off", *options)


def plain(system: System) -> System:
    """The same, built with `--asr off`."""
    configuration = replace(
        system.configuration,
        boot_image=randomization.PLAIN_IMAGES / "boot.iso",
        system_image=randomization.PLAIN_IMAGES / "system.img",
    )
    return System(configuration, prepare=randomization.build_plain_system)


def _only(defence: str | None = None) -> System:
    """Every boot option is off, but for one that keeps its default."""
    return riffle(*(f"{key}={value}" for key, value in OFF.items() if key != defence))


LINUX = System(Configuration(os="linux"))
LINUX_WITH_PORTS = replace(LINUX, userland=workloads.linux_userland)
UNDEFENDED = plain(_only())
DEFENCES = {
    "asr": _only(),
    "rerand": _only("rerand"),  # with asr, without which a move would change nothing but bases
    **{defence: plain(_only(defence)) for defence in ("heap", "isolation", "ptrand")},
    "all": riffle(),
}

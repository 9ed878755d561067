"""The environment that points compilers, autoconf, CMake and pkg-config at Riffle."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from riffle.paths import BUILD, ROOT

FILES = ROOT / "tools" / "env"
PROGRAMS = FILES / "bin"
SYSROOT = BUILD / "sysroot"
# What each variable that we changed was before, so that a `riffle` inside can be its usual self.
OUTER = "RIFFLE_OUTER_VARIABLES"
PREFIXES = "RIFFLE_PREFIXES"
BINARY_TOOLS = ("ar", "nm", "objcopy", "objdump", "ranlib", "readelf")
# These would lead to the host's headers and libraries.
HOST_SEARCH_PATHS = (
    *("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"),
    *("PKG_CONFIG_PATH", "PKG_CONFIG_SYSROOT_DIR"),
    *("CMAKE_PREFIX_PATH", "CMAKE_INCLUDE_PATH", "CMAKE_LIBRARY_PATH"),
)


def inherited() -> dict[str, str]:
    """Return the environment as we were given it: Python adds LC_CTYPE to its own."""
    entries = Path("/proc/self/environ").read_bytes().split(b"\0")
    pairs = (os.fsdecode(entry).partition("=") for entry in entries)
    return {name: value for name, equals, value in pairs if name and equals}


def _changed(variables: Mapping[str, str], changes: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value for name, value in {**variables, **changes}.items() if value is not None}


def leave_environment() -> None:
    """Undo an enclosing `riffle env`, whose compilers could not build Riffle's own tools."""
    outer = _changed(os.environ, json.loads(os.environ.get(OUTER, "{}")))
    os.environ.clear()
    os.environ.update(outer)


def _for_build_machine() -> dict[str, str]:
    """Return the names under which packages look for the compiler of their build's own tools.

    In a native build such a tool takes its own system for the target: bash's lists its signals.
    """
    compilers = {"CC": "riffle-cc", "CXX": "riffle-c++", "CPP": "riffle-cc -E"}
    forms = ("{}_FOR_BUILD", "BUILD_{}", "HOST{}")
    return {form.format(name): it for form in forms for name, it in compilers.items()}


def prefixes_in(variables: Mapping[str, str]) -> list[Path]:
    return [Path(it) for it in variables.get(PREFIXES, "").split(":") if it]


def for_command(private: Path, prefixes: Sequence[Path]) -> dict[str, str]:
    """`private` is this run's folder. Nothing that a build would record may lie in it."""
    variables = inherited()
    folders = list(dict.fromkeys(map(str, [*prefixes, *prefixes_in(variables)])))
    packages = [f"{folder}/{part}/pkgconfig" for folder in folders for part in ("lib", "share")]
    path = variables.get("PATH", os.defpath)
    masks = [str(FILES / "masks")] if shutil.which("valgrind", path=path) else []
    changes: dict[str, str | None] = {
        **dict.fromkeys(HOST_SEARCH_PATHS),
        **_for_build_machine(),
        **{name.upper(): f"llvm-{name}-19" for name in BINARY_TOOLS},
        "CC": "riffle-cc",
        "CXX": "riffle-c++",
        "CPP": "riffle-cc -E",
        "STRIP": "riffle-strip",
        "LD": "ld.lld-19",
        "PKG_CONFIG": "riffle-pkg-config",
        "PKG_CONFIG_LIBDIR": ":".join([*packages, str(SYSROOT / "lib" / "pkgconfig")]),
        "CONFIG_SITE": str(private / "config.site"),
        "CMAKE_TOOLCHAIN_FILE": str(FILES / "cmake" / "toolchain.cmake"),
        "PATH": ":".join([str(PROGRAMS), *masks, path]),
        "TMPDIR": str(private / "tmp"),
        "RIFFLE_SYSROOT": str(SYSROOT),
        PREFIXES: ":".join(folders),
    }
    before = {name: variables.get(name) for name in (*changes, OUTER)}
    changes[OUTER] = variables.get(OUTER) or json.dumps(before, separators=(",", ":"))
    changes |= {"RIFFLE_RUNNER": str(private / "runner"), "RIFFLE_BUILD_DIR_READY": "1"}
    if "RIFFLE_BUILD_DIR" in variables:
        changes["RIFFLE_BUILD_DIR"] = str(BUILD)
    return _changed(variables, changes)

"""Copies the kit: the sources, with the plugins and libraries that the build made.

A copy has the shape of a checkout with its `build/`, and is all that tools/component needs. A
package is one with more in it.
"""

import shutil
import stat
from pathlib import Path
from typing import NamedTuple

from riffle.building.sources import Source
from riffle.errors import RiffleError
from riffle.paths import BUILD, ROOT

SOURCE_FOLDERS = (
    "drivers",
    "interfaces",
    "kernel",
    "lib",
    "libc",
    "llvm-passes",
    "runtime",
    "servers",
    "tools",
    "userland",
)
BUILT = ("component-kit.cmake", "libcomponent_runtime.a", "plugins", "third-party.list")
# The last four are large, and already part of a program, a plugin or the sysroot.
LEFT_OUT = ("__pycache__", "program.o", "unity.o", "newlib.a", "musl.a")
FILE_MODE = 0o644
PROGRAM_MODE = 0o755


class ThirdParty(NamedTuple):
    """One call of CMake's riffle_third_party. The script's path starts at the checkout."""

    name: str
    script: str
    sources: list[Source]


def third_parties() -> list[ThirdParty]:
    lines = (line.split("\t") for line in (BUILD / "third-party.list").read_text().splitlines())
    return [
        ThirdParty(name, script, [Source(*words[n : n + 3]) for n in range(0, len(words), 3)])
        for name, script, *words in lines
    ]


def place_in_copy(path: Path) -> Path:
    """Return where a file of the checkout or of the build tree goes, from the top of a copy."""
    real = path.parent.resolve() / path.name
    names = {BUILD.resolve(): "build", ROOT: ""}
    for tree in real.parents:
        if tree in names:
            return names[tree] / real.relative_to(tree)
    raise RiffleError(f"{path} is outside the checkout, so it can't be carried along")


def copy_tree(source: Path, copy: Path) -> None:
    """Copy a file, link or folder. Of a mode, only whether it is a program's is kept."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir() and not source.is_symlink():
        copy.mkdir(exist_ok=True)
        for entry in source.iterdir():
            if entry.name not in LEFT_OUT:
                copy_tree(entry, copy / entry.name)
        return
    copy.unlink(missing_ok=True)
    shutil.copyfile(source, copy, follow_symlinks=False)
    if not source.is_symlink():
        copy.chmod(PROGRAM_MODE if source.stat().st_mode & stat.S_IXUSR else FILE_MODE)


def copy_kit(top: Path) -> None:
    paths = [ROOT / name for name in SOURCE_FOLDERS] + [BUILD / name for name in BUILT]
    paths += filter(Path.exists, (BUILD / "third-party" / it.name for it in third_parties()))
    for path in paths:
        copy_tree(path, top / place_in_copy(path))

"""Keeps what `riffle cc` uses up to date, without starting the build system for every file.

A stamp for each target is dated from just before the build that made it. While no source is newer
than the stamp, the build would have nothing to do.
"""

from __future__ import annotations

import os
import time

from riffle.places import BUILD, INSTALLED, ROOT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

SOURCE_FOLDERS = (
    "interfaces",
    "lib",
    "libc",
    "llvm-passes",
    "runtime",
    "tools/cmake",
    "tools/place",
)


def _last_change_ns(folder: str) -> int:
    """A folder's own time tells of a file that was removed."""
    with os.scandir(folder) as entries:
        times = [_last_change_ns(e.path) if e.is_dir() else e.stat().st_mtime_ns for e in entries]
    return max([os.stat(folder).st_mtime_ns, *times])


def _stamp(target: str) -> str:
    return f"{BUILD}/cc-{target}.stamp"


def make_ready(needs: Sequence[tuple[str, str | os.PathLike[str]]]) -> None:
    """Build the targets unless each one's file exists and is current."""
    if INSTALLED or os.environ.get("RIFFLE_BUILD_DIR_READY"):
        return
    started = time.time_ns()
    changed = max(_last_change_ns(f"{ROOT}/{folder}") for folder in SOURCE_FOLDERS)
    stale = [
        target
        for target, file in needs
        if not (os.path.exists(file) and os.path.exists(_stamp(target)))
        or os.stat(_stamp(target)).st_mtime_ns <= changed
    ]
    if stale:
        from riffle.building.build import build

        build(*stale)
    for target in stale:
        with open(_stamp(target), "a") as stamp:
            os.utime(stamp.fileno(), ns=(started, started))

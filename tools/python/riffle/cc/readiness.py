"""Keeps what `riffle cc` uses up to date, without starting the build system for every file.

A stamp for each target is dated from just before the build that made it. While no source is newer
than the stamp, the build would have nothing to do.
"""

import os
import time
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from riffle.paths import BUILD, INSTALLED, ROOT

SOURCE_FOLDERS = (
    "interfaces",
    "lib",
    "libc",
    "llvm-passes",
    "runtime",
    "tools/cmake",
    "tools/place",
)


def _last_change_ns(folder: Path | os.DirEntry[str]) -> int:
    """A folder's own time tells of a file that was removed."""
    with os.scandir(folder) as entries:
        times = [_last_change_ns(e) if e.is_dir() else e.stat().st_mtime_ns for e in entries]
    return max([folder.stat().st_mtime_ns, *times])


def _stamp(target: str) -> Path:
    return BUILD / f"cc-{target}.stamp"


def make_ready(needs: Sequence[tuple[str, Path]]) -> None:
    """Build the targets unless each one's file exists and is current."""
    if INSTALLED or os.environ.get("RIFFLE_BUILD_DIR_READY"):
        return
    started = time.time_ns()
    changed = max(_last_change_ns(ROOT / folder) for folder in SOURCE_FOLDERS)
    stale = [
        target
        for target, file in needs
        if not (file.exists() and _stamp(target).exists())
        or _stamp(target).stat().st_mtime_ns <= changed
    ]
    if stale:
        # Imported only now, because loading it takes longer than compiling a small file.
        import_module("riffle.building.build").build(*stale)
    for target in stale:
        _stamp(target).touch()
        os.utime(_stamp(target), ns=(started, started))

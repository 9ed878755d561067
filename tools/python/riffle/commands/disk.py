"""`riffle disk`: makes a persistent root disk. It never overwrites a file."""

import argparse
import os
from pathlib import Path

from riffle.building.build import build
from riffle.errors import RiffleError, UsageError
from riffle.images.root import DEFAULT_BYTES, SIZE_LIMIT, write_root
from riffle.paths import IMAGES


def _try_size(disk: Path, size: int) -> None:
    try:
        os.truncate(disk, size)
    except OSError as error:
        raise RiffleError(f"{disk} can't have that --size here: {error.strerror}") from None


def main(arguments: argparse.Namespace) -> int:
    disk = arguments.file.absolute()
    if os.path.lexists(disk):
        raise UsageError(f"{arguments.file} exists: delete it first, or choose another name")
    size = arguments.size or DEFAULT_BYTES
    if size >= SIZE_LIMIT:
        raise UsageError(f"--size: an ext3 disk must be smaller than {SIZE_LIMIT >> 40}T")
    build("images")
    disk.touch(exist_ok=False)
    try:
        _try_size(disk, size)
        write_root(disk, IMAGES / "root.list", size)
    except BaseException:
        disk.unlink()
        raise
    return 0

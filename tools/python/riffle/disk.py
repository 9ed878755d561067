"""`riffle disk`: makes a persistent root disk. It never overwrites a file."""

import argparse
import os

from riffle.build import build
from riffle.errors import UsageError
from riffle.images.root import DEFAULT_BYTES, write_root
from riffle.paths import IMAGES


def main(arguments: argparse.Namespace) -> int:
    disk = arguments.file.absolute()
    if os.path.lexists(disk):
        raise UsageError(f"{arguments.file} exists: delete it first, or choose another name")
    build("images")
    disk.touch(exist_ok=False)
    try:
        write_root(disk, IMAGES / "root.list", arguments.size or DEFAULT_BYTES)
    except BaseException:
        disk.unlink()
        raise
    return 0

"""Root disks of a test's own, with e2fsprogs as their judge."""

import subprocess
from pathlib import Path

from riffle.host import find_tool
from riffle.images.root import write_root
from riffle.paths import IMAGES

DISK_BYTES = 96 << 20


def new_root_disk(folder: Path, size: int = DISK_BYTES) -> Path:
    path = folder / "root.img"
    write_root(path, IMAGES / "root.list", size)
    return path


def e2fsprogs(name: str, *arguments: str | Path) -> bytes:
    command = [find_tool(name, "e2fsprogs"), *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout


def assert_consistent(disk: Path) -> None:
    report = e2fsprogs("e2fsck", "-fn", disk).decode()
    assert "? no" not in report
    assert "skipping" not in report


def assert_clean(disk: Path) -> None:
    """It was unmounted, and needs no repair."""
    assert b"needs_recovery" not in e2fsprogs("dumpe2fs", "-h", disk)
    assert_consistent(disk)

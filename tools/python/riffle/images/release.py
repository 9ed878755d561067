"""Writes the release's image, in the format of interfaces/release.h, and a new root disk's list.

The release gets every file and link that is installed. A new disk gets every folder, and a copy of
the files of /etc, so that they can be edited from outside too.
"""

import argparse
import os
import stat
import struct
import tempfile
from pathlib import Path

from riffle.errors import RiffleError, run_main
from riffle.images.staging import Staging
from riffle.paths import replacing

MAGIC = b"RIFFLERL"
VERSION = 1
NAME_BYTES = 108
SECTOR_BYTES = 512
HEADER = struct.Struct("<8sII")
ENTRY = struct.Struct(f"<QIIHH{NAME_BYTES}s")


def _is_folder(path: Path) -> bool:
    return stat.S_ISDIR(path.lstat().st_mode)


def _children(folder: Path) -> list[Path]:
    """Leave out the folders that hold no file: those are the disk's alone."""
    wanted = (it for it in folder.iterdir() if not _is_folder(it) or _children(it))
    return sorted(wanted, key=lambda it: os.fsencode(it.name))


def pack(staging: Staging) -> bytes:
    paths = [staging.top]
    parents = [0]
    children: dict[Path, tuple[int, int]] = {}
    # The list grows as it is read, which numbers the tree level by level.
    for number, path in enumerate(paths):
        if _is_folder(path):
            found = _children(path)
            children[path] = (len(paths), len(found))
            paths += found
            parents += [number] * len(found)

    table = bytearray(HEADER.pack(MAGIC, VERSION, len(paths)))
    body = bytearray()
    for path, parent in zip(paths, parents, strict=True):
        name = b"" if path == staging.top else os.fsencode(path.name)
        if len(name) > NAME_BYTES:
            raise RiffleError(f"{staging.guest_path(path)}: a name has {NAME_BYTES} bytes at most")
        if path in children:
            start, size = children[path]
        else:
            contents = os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()
            start, size = HEADER.size + ENTRY.size * len(paths) + len(body), len(contents)
            body += contents
        table += ENTRY.pack(start, size, parent, staging.mode(path), len(name), name)
    return bytes(table + body + bytes(-(len(table) + len(body)) % SECTOR_BYTES))


def disk_list(staging: Staging, contents_list: Path) -> str:
    folders = [
        f"folder\t\t{staging.guest_path(path)}\t{stat.S_IMODE(staging.mode(path)):o}\n"
        for path in sorted(staging.top.rglob("*"))
        if _is_folder(path)
    ]
    lines = contents_list.read_text().splitlines(keepends=True)
    return "".join(folders + [line for line in lines if line.split("\t")[2].startswith("/etc/")])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("contents_list", "image", "disk_list"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="riffle-release-") as scratch:
        staging = Staging(Path(scratch), arguments.contents_list)
        with replacing(arguments.image) as draft:
            draft.write_bytes(pack(staging))
        with replacing(arguments.disk_list) as draft:
            draft.write_text(disk_list(staging, arguments.contents_list))


if __name__ == "__main__":
    run_main(main)

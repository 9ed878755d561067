"""Writes the release's image, in the format of interfaces/release.h, and a new root disk's list.

The release gets every file and link that is installed. A new disk gets every folder, and a copy of
the files of /etc, so that they can be edited from outside too.
"""

import argparse
import os
import stat
import struct
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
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


@dataclass
class Node:
    """A file, a link whose contents are its target, or a folder."""

    mode: int
    contents: bytes = b""
    children: dict[bytes, "Node"] = field(default_factory=dict)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    def cover(self, other: "Node") -> None:
        """Add the other folder's tree to this one's, in place of what has the same names."""
        for name, node in other.children.items():
            if node.is_folder and name in self.children and self.children[name].is_folder:
                self.children[name].cover(node)
            else:
                self.children[name] = node

    def drop_empty_folders(self) -> None:
        for node in self.children.values():
            node.drop_empty_folders()
        kept = (it for it in self.children.items() if it[1].children or not it[1].is_folder)
        self.children = dict(kept)


def _is_folder(path: Path) -> bool:
    return stat.S_ISDIR(path.lstat().st_mode)


def read_tree(path: Path, mode_of: Callable[[Path], int]) -> Node:
    if len(os.fsencode(path.name)) > NAME_BYTES:
        raise RiffleError(f"{path}: a name has {NAME_BYTES} bytes at most")
    if _is_folder(path):
        children = {os.fsencode(it.name): read_tree(it, mode_of) for it in path.iterdir()}
        return Node(mode_of(path), children=children)
    contents = os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()
    return Node(mode_of(path), contents)


def pack(top: Node) -> bytes:
    entries = [(b"", top, 0)]
    first_children = []
    # The list grows as it is read, which numbers the tree level by level.
    for number, (_, node, _) in enumerate(entries):
        first_children.append(len(entries))
        entries += [(name, node.children[name], number) for name in sorted(node.children)]

    table = bytearray(HEADER.pack(MAGIC, VERSION, len(entries)))
    body = bytearray()
    for (name, node, parent), first_child in zip(entries, first_children, strict=True):
        start, size = HEADER.size + ENTRY.size * len(entries) + len(body), len(node.contents)
        if node.is_folder:
            start, size = first_child, len(node.children)
        body += node.contents
        table += ENTRY.pack(start, size, parent, node.mode, len(name), name)
    return bytes(table + body + bytes(-(len(table) + len(body)) % SECTOR_BYTES))


def unpack(image: bytes) -> Node:
    nodes: list[Node] = []
    table = image[HEADER.size : HEADER.size + ENTRY.size * HEADER.unpack_from(image)[2]]
    for start, size, parent, mode, length, name in ENTRY.iter_unpack(table):
        node = Node(mode, b"" if stat.S_ISDIR(mode) else image[start : start + size])
        if nodes:
            nodes[parent].children[name[:length]] = node
        nodes.append(node)
    return nodes[0]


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
        tree = read_tree(staging.top, staging.mode)
        tree.drop_empty_folders()  # those are the disk's alone
        with replacing(arguments.image) as draft:
            draft.write_bytes(pack(tree))
        with replacing(arguments.disk_list) as draft:
            draft.write_text(disk_list(staging, arguments.contents_list))


if __name__ == "__main__":
    run_main(main)

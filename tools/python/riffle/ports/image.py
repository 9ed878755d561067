"""Adds ports to the release's image, for one boot."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path

from riffle.images import release
from riffle.images.staging import FILE_MODE, FOLDER_MODE, LINK_MODE, PROGRAM_MODE
from riffle.paths import RELEASE_IMAGE


def _mode(path: Path) -> int:
    """The host's umask has no say, and nothing is set-user-ID."""
    mode = path.lstat().st_mode
    usual = PROGRAM_MODE if mode & stat.S_IXUSR else FILE_MODE
    kind = stat.S_IFMT(mode)
    return kind | {stat.S_IFDIR: FOLDER_MODE, stat.S_IFLNK: LINK_MODE}.get(kind, usual)


def release_with(trees: Sequence[Path]) -> int:
    """Return a descriptor of the image, with those trees in it."""
    top = release.unpack(RELEASE_IMAGE.read_bytes())
    for tree in trees:
        top.cover(release.read_tree(tree, _mode))
    image = os.memfd_create("release")
    with os.fdopen(image, "wb", closefd=False) as file:
        file.write(release.pack(top))
    return image

"""`riffle iso`: makes a live CD, with the whole system on it. It never overwrites a file."""

import argparse
import os
import tempfile
from pathlib import Path

from riffle.building.build import build
from riffle.errors import UsageError
from riffle.images.iso import write_iso
from riffle.images.root import write_root
from riffle.paths import BUILD, IMAGES, RELEASE_IMAGE

ROOT_BYTES = 64 << 20
STUB = BUILD / "kernel" / "boot_stub"


def main(arguments: argparse.Namespace) -> int:
    if os.path.lexists(arguments.file):
        raise UsageError(f"{arguments.file} exists: delete it first, or choose another name")
    build("live_images")
    with tempfile.TemporaryDirectory(prefix="riffle-live-") as scratch:
        root = Path(scratch, "root.img")
        write_root(root, IMAGES / "root.list", ROOT_BYTES)
        core, system = IMAGES / "live-core.img", IMAGES / "live-system.img"
        write_iso(
            arguments.file.absolute(), STUB, core, system=system, root=root, release=RELEASE_IMAGE
        )
    return 0

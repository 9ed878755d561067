"""Writes a root file system with mke2fs, from a list such as staging.py reads.

Nothing of the builder shows in the image: not their user ID, their umask or their clock.
"""

import argparse
import tempfile
from pathlib import Path

from riffle.errors import RiffleError, run_main
from riffle.host import find_tool, run_quietly
from riffle.images.staging import Staging
from riffle.paths import replacing

DEFAULT_BYTES = 2 << 30
RELEASE_TIME = 1_700_000_000  # as in interfaces/release.h
FIXED_UUID = "52494646-4c45-4000-8000-726f6f746673"
# Spelled out, so that the host's mke2fs.conf makes no difference.
FORMAT_OPTIONS = (
    *("-t", "ext3", "-b", "4096", "-I", "256", "-i", "16384", "-m", "2", "-L", "riffle"),
    *("-O", "none,has_journal,filetype,sparse_super,large_file", "-J", "size=4", "-U", FIXED_UUID),
    # A fresh sparse file holds zeros, so the journal needs no wiping.
    *("-E", f"hash_seed={FIXED_UUID},root_owner=0:0,no_copy_xattrs,lazy_journal_init=1"),
)
# A journal has 1,024 blocks at least, so only small blocks keep it a small part of a small disk.
SMALL_DISK_BYTES = 32 << 20
SMALL_DISK_OPTIONS = ("-b", "1024", "-J", "size=1")
# Half of this holds the largest commit that ext2's cache allows. A huge directory needs those.
LARGE_DISK_BYTES = 8 << 30
LARGE_DISK_OPTIONS = ("-J", "size=32")
# Blocks are numbered in 32 bits.
SIZE_LIMIT = 16 << 40


def _inode_commands(staging: Staging) -> str:
    """Return the debugfs script that gives each inode its owner, mode and times."""
    commands = []
    for path in sorted(staging.top.rglob("*")):
        fields = {"uid": "0", "gid": "0", "mode": f"0{staging.mode(path):o}"}
        fields |= dict.fromkeys(("atime", "mtime", "ctime"), f"@{RELEASE_TIME}")
        name = staging.guest_path(path)
        commands += [f'set_inode_field "{name}" {key} {fields[key]}\n' for key in fields]
    return "".join(commands)


def write_root(image: Path, contents_list: Path, size: int) -> None:
    """Format `image`, which is sparse, and fill it."""
    clock = {"E2FSPROGS_FAKE_TIME": str(RELEASE_TIME), "LC_ALL": "C"}
    with tempfile.TemporaryDirectory(prefix="riffle-root-") as scratch:
        top = Path(scratch, "tree")
        top.mkdir()
        staging = Staging(top, contents_list)
        with image.open("wb") as file:
            file.truncate(size)
        mke2fs = find_tool("mke2fs", "e2fsprogs")
        options = FORMAT_OPTIONS + (SMALL_DISK_OPTIONS if size < SMALL_DISK_BYTES else ())
        options += LARGE_DISK_OPTIONS if size >= LARGE_DISK_BYTES else ()
        run_quietly(mke2fs, "-qF", *options, "-d", staging.top, image, environment=clock)
        script = Path(scratch, "inodes")
        script.write_text(_inode_commands(staging))
        debugfs = find_tool("debugfs", "e2fsprogs")
        output = run_quietly(debugfs, "-w", "-f", script, image, environment=clock)
    # debugfs has status 0 whatever happens. All that it should print is its name and each command.
    complaints = [line for line in output.splitlines() if not line.startswith("debugfs")]
    if complaints:
        raise RiffleError(f"debugfs could not finish {image}: {complaints[0]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("contents_list", type=Path)
    arguments = parser.parse_args()
    with replacing(arguments.output) as draft:
        write_root(draft, arguments.contents_list, DEFAULT_BYTES)


if __name__ == "__main__":
    run_main(main)

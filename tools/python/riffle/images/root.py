"""Writes a root file system with mke2fs, from the list that CMake's riffle_install makes.

Each line of the list has four fields, separated by tabs: kind, source, path in the guest, mode.
A relative source starts at the list's folder.
Nothing of the builder shows in the image: not their user ID, their umask or their clock.
"""

import argparse
import stat
import tempfile
from pathlib import Path

from riffle.elf import Elf, is_elf
from riffle.errors import RiffleError, run_main
from riffle.host import find_tool, run_quietly
from riffle.paths import replacing

DEFAULT_BYTES = 2 << 30
FIXED_TIME = 1_700_000_000
FIXED_UUID = "52494646-4c45-4000-8000-726f6f746673"
FOLDER_MODE = 0o755
FILE_MODE = 0o644
PROGRAM_MODE = 0o755
# Spelled out, so that the host's mke2fs.conf makes no difference.
FORMAT_OPTIONS = (
    *("-t", "ext3", "-b", "4096", "-I", "256", "-i", "16384", "-m", "2", "-L", "riffle"),
    *("-O", "none,has_journal,filetype,sparse_super,large_file", "-J", "size=4", "-U", FIXED_UUID),
    # A fresh sparse file holds zeros, so the journal needs no wiping.
    *("-E", f"hash_seed={FIXED_UUID},root_owner=0:0,no_copy_xattrs,lazy_journal_init=1"),
)
# A journal has 1,024 blocks at least, so only small blocks leave a small disk room for the system.
SMALL_DISK_BYTES = 32 << 20
SMALL_DISK_OPTIONS = ("-b", "1024", "-J", "size=1")
# Blocks are numbered in 32 bits.
SIZE_LIMIT = 16 << 40


class Staging:
    """The guest's tree in a host folder. Modes are kept aside, out of the umask's reach."""

    def __init__(self, top: Path) -> None:
        self.top = top
        self.modes: dict[Path, int] = {}

    def add(self, kind: str, source: str, guest_path: str, mode_text: str) -> None:
        path = self.top / guest_path.lstrip("/")
        mode = int(mode_text, 8) if mode_text else None
        path.parent.mkdir(parents=True, exist_ok=True)
        match kind:
            case "folder":
                path.mkdir(exist_ok=True)
                self.modes[path] = mode or FOLDER_MODE
            case "file":
                self._add_file(Path(source), path, mode or FILE_MODE)
            case "link":
                self._claim(path).symlink_to(source)
            case _:
                self._add_tree(Path(source), path)

    def _claim(self, path: Path) -> Path:
        if path.is_symlink() or path.exists():
            raise RiffleError(f"/{path.relative_to(self.top)} is installed twice: drop one")
        return path

    def _add_file(self, source: Path, path: Path, mode: int) -> None:
        contents = source.read_bytes()
        self._claim(path).write_bytes(contents)
        self.modes[path] = mode
        if is_elf(path) and Elf(contents).type in ("ET_EXEC", "ET_DYN"):
            run_quietly(find_tool("llvm-objcopy-19", "llvm-19"), "--strip-debug", path)

    def _add_tree(self, source: Path, path: Path) -> None:
        if source.is_symlink():
            self._claim(path).symlink_to(source.readlink())
        elif source.is_dir():
            path.mkdir(exist_ok=True)
            for entry in source.iterdir():
                self._add_tree(entry, path / entry.name)
        else:
            is_program = source.stat().st_mode & stat.S_IXUSR
            self._add_file(source, path, PROGRAM_MODE if is_program else FILE_MODE)

    def inode_commands(self) -> str:
        """Return the debugfs script that gives each inode its owner, mode and times."""
        commands = []
        for path in sorted(self.top.rglob("*")):
            fields = {"uid": "0", "gid": "0"}
            fields |= dict.fromkeys(("atime", "mtime", "ctime"), f"@{FIXED_TIME}")
            if not path.is_symlink():
                kind = stat.S_IFMT(path.stat().st_mode)
                fields["mode"] = f"0{kind | self.modes.get(path, FOLDER_MODE):o}"
            name = f"/{path.relative_to(self.top)}"
            commands += [f'set_inode_field "{name}" {key} {fields[key]}\n' for key in fields]
        return "".join(commands)


def write_root(image: Path, contents_list: Path, size: int) -> None:
    """Format `image`, which is sparse, and fill it."""
    clock = {"E2FSPROGS_FAKE_TIME": str(FIXED_TIME), "LC_ALL": "C"}
    with tempfile.TemporaryDirectory(prefix="riffle-root-") as scratch:
        staging = Staging(Path(scratch, "tree"))
        staging.top.mkdir()
        for line in contents_list.read_text().splitlines():
            kind, source, guest_path, mode = line.split("\t")
            source = source if kind == "link" else str(contents_list.parent / source)
            staging.add(kind, source, guest_path, mode)
        with image.open("wb") as file:
            file.truncate(size)
        mke2fs = find_tool("mke2fs", "e2fsprogs")
        options = FORMAT_OPTIONS + (SMALL_DISK_OPTIONS if size < SMALL_DISK_BYTES else ())
        run_quietly(mke2fs, "-qF", *options, "-d", staging.top, image, environment=clock)
        script = Path(scratch, "inodes")
        script.write_text(staging.inode_commands())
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

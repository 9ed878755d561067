"""A guest's tree in a host folder, from the list that CMake's riffle_install makes.

Each line of the list has four fields, separated by tabs: kind, source, path in the guest, mode.
A relative source starts at the list's folder.
"""

import stat
from pathlib import Path

from riffle.elf import Elf, is_elf
from riffle.errors import RiffleError
from riffle.host import find_tool, run_quietly

FOLDER_MODE = 0o755
FILE_MODE = 0o644
LINK_MODE = 0o777
PROGRAM_MODE = 0o755


class Staging:
    """Modes are kept aside, out of the umask's reach."""

    def __init__(self, top: Path, contents_list: Path) -> None:
        self.top = top
        self.modes: dict[Path, int] = {}
        for line in contents_list.read_text().splitlines():
            kind, source, guest_path, mode = line.split("\t")
            source = source if kind == "link" else str(contents_list.parent / source)
            self._add(kind, source, guest_path, mode)

    def mode(self, path: Path) -> int:
        """Return the type and the permissions, as in st_mode."""
        permissions = LINK_MODE if path.is_symlink() else self.modes.get(path, FOLDER_MODE)
        return stat.S_IFMT(path.lstat().st_mode) | permissions

    def guest_path(self, path: Path) -> str:
        return f"/{path.relative_to(self.top)}"

    def _add(self, kind: str, source: str, guest_path: str, mode_text: str) -> None:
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
            raise RiffleError(f"{self.guest_path(path)} is installed twice: drop one")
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

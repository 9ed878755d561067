"""Which of the host's folders the guest sees, and how a program's paths read there."""

import os
import shutil
import threading
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from riffle.errors import say
from riffle.guest.channel import text_in
from riffle.guest.shares import KEPT_PLACES, SHARE_LIMIT, Share, check_shares

# A folder with one of these is taken for the sources of a build in a folder below it.
SOURCE_MARKS = ("configure", "CMakeLists.txt")
SOURCE_DISTANCE = 2
NAME_LETTERS = 32  # of a program's, in its copy's


def _in_place(folder: Path, *, writable: bool = False) -> Share:
    return Share(folder, str(folder), writable)


def _sources_above(folder: Path) -> list[Path]:
    common = {Path("/"), Path("/tmp"), Path.home().resolve()}
    above = (it for it in folder.parents[:SOURCE_DISTANCE] if it not in common)
    return [it for it in above if any(os.access(it / mark, os.F_OK) for mark in SOURCE_MARKS)][:1]


class Folders:
    def __init__(self, asked: Sequence[Share], prefixes: Sequence[Path], temporary: Path) -> None:
        self._temporary = temporary
        self._lock = threading.Lock()
        self._copies: dict[tuple[str, int, int], Path] = {}
        self._reported: set[str] = set()
        here = Path.cwd()
        places = {str(share.place) for share in asked} | set(KEPT_PLACES)
        needed = [it for it in (here, temporary) if str(it) not in places]
        self.shares = [*(_in_place(it, writable=True) for it in needed), *asked]
        check_shares(self.shares)
        for folder in (*_sources_above(here), *prefixes):
            is_free = str(folder) not in places and len(self.shares) < SHARE_LIMIT
            if is_free and self._in_guest(folder) != PurePosixPath(folder):
                self.shares.append(_in_place(folder))

    def _in_guest(self, path: Path) -> PurePosixPath | None:
        """Where there is a choice, a file keeps its path."""
        tops = ((share.host.resolve(), share.place) for share in self.shares)
        found = [place / path.relative_to(top) for top, place in tops if path.is_relative_to(top)]
        return min(found, key=lambda it: it != PurePosixPath(path), default=None)

    def writable_on_host(self, guest_path: str) -> Path | None:
        """Return the host's name for a path in a writable share. No link in it is followed."""
        path = PurePosixPath(guest_path)
        around = (it for it in self.shares if path.is_relative_to(it.place))
        share = max(around, key=lambda it: len(it.place.parts), default=None)
        if share is None or not share.writable:
            return None
        return share.host.resolve() / path.relative_to(share.place)

    def program(self, path: str) -> str:
        """A program that the guest can't see is copied to where it can."""
        if place := self._in_guest(Path(path)):
            return str(place)
        status = Path(path).stat()
        key = (path, status.st_ino, status.st_ctime_ns)
        with self._lock:
            if key not in self._copies or not self._copies[key].exists():
                # The guest may write here, so no name is opened that exists already.
                copy = self._temporary / f"{Path(path).name[:NAME_LETTERS]}.{os.urandom(8).hex()}"
                with Path(path).open("rb") as original, copy.open("xb") as file:
                    shutil.copyfileobj(original, file)
                    os.fchmod(file.fileno(), 0o755)
                self._copies[key] = copy
            return str(self._copies[key])

    def working_folder(self, path: str) -> str:
        """Return "" for one that the guest can't see. A probe's errors go unread, so we say it."""
        if path in ("", "/"):
            return path
        if place := self._in_guest(Path(path)):
            return str(place)
        with self._lock:
            if not any(Path(path).is_relative_to(it) for it in self._reported):
                self._reported.add(path)
                name = text_in(os.fsencode(path))
                advice = f"start `riffle env` there, or add --share {name}:{name}:rw"
                say(f"{name} is not shared, so guest programs find no files in it: {advice}")
        return ""

    def link_to_here(self) -> tuple[str, str] | None:
        """If the shell came here through a symbolic link, the guest needs one: (target, name)."""
        name, here = os.environ.get("PWD", ""), Path.cwd()
        is_other_name = name != str(here) and Path(name).is_absolute()
        if is_other_name and os.path.realpath(name) == str(here) and not self._in_guest(Path(name)):
            return str(here), name
        return None

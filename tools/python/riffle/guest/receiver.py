"""Stores the tree that the guest sends for a `--get`.

The guest is not trusted: whatever it sends, nothing is written, and no hard link leads, outside the
destination. So an entry goes only into a folder that this copy has seen to be a real one, a hard
link leads only to what this copy has stored, and no name may come twice.
"""

import errno
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from riffle.guest.channel import ENTRY, HOLE, PAYLOAD_LIMIT, Channel, Frame, ProtocolError, text_in
from riffle.paths import replacing

# A set-ID bit chosen by the guest would act with the host user's rights.
HOST_MODE_BITS = 0o1777
LARGEST_FILE = 1 << 62
# The file system has no hard links, or no more of them, or the two names are on different ones.
CANNOT_LINK = (errno.EPERM, errno.EOPNOTSUPP, errno.EMLINK, errno.EXDEV)


class _LeftOutError(Exception):
    """The guest could not read a file to its end, and goes on with the next."""


class Receiver:
    def __init__(self, channel: Channel, destination: Path, source_name: str) -> None:
        self.problems: list[str] = []
        self._channel = channel
        self._destination = destination
        self._source_name = source_name
        # By their names from the top. None stands for what could not be stored.
        self._folders: dict[bytes, Path | None] = {}
        self._files: dict[bytes, Path | None] = {}
        self._new_folders: list[tuple[Path, int, int]] = []

    def receive(self) -> None:
        """Store all that can be stored, and list the rest in `problems`."""
        expected = (Frame.ENTRY, Frame.HARD_LINK, Frame.LEFT_OUT, Frame.FAILED, Frame.DONE)
        try:
            while True:
                frame, payload = self._channel.receive(*expected)
                if frame is Frame.ENTRY:
                    self._receive_entry(payload)
                elif frame is Frame.HARD_LINK:
                    self._receive_hard_link(*_two_names(payload))
                else:
                    self._note(frame, payload)
                    if frame is not Frame.LEFT_OUT:
                        return
        finally:
            self._finish_folders()

    def _note(self, frame: Frame, payload: bytes) -> None:
        if frame is Frame.LEFT_OUT:
            self.problems.append(f"left out {text_in(payload)}")
        elif frame is Frame.FAILED:
            self.problems.append(f"in the guest, {text_in(payload)}")

    def _leave_out(self, name: bytes, reason: str | None) -> None:
        self.problems.append(f"left out {text_in(os.fsencode(self._destination) + name)}: {reason}")

    def _finish_folders(self) -> None:
        """Give new folders their modes last, as one may be read-only."""
        for path, mode, modified in reversed(self._new_folders):
            _set_attributes(path, mode, modified)

    def _receive_entry(self, payload: bytes) -> None:
        name, target = _two_names(payload[ENTRY.size :])
        modified, mode = ENTRY.unpack_from(payload)
        is_file = not stat.S_ISDIR(mode) and not stat.S_ISLNK(mode)
        pieces = self._pieces() if is_file else iter(())
        path = None
        try:
            if place := self._place_of(name, mode):
                if is_file:
                    self._store_file(place, mode, modified, pieces)
                elif stat.S_ISDIR(mode):
                    self._store_folder(place, mode, modified)
                else:
                    with replacing(place) as draft:
                        draft.symlink_to(os.fsdecode(target))
                path = place
        except OSError as error:
            self._leave_out(name, error.strerror)
        except _LeftOutError:
            pass
        _skip(pieces)
        (self._folders if stat.S_ISDIR(mode) else self._files)[name] = path

    def _receive_hard_link(self, name: bytes, earlier: bytes) -> None:
        if earlier not in self._files:
            raise ProtocolError(f"a hard link to what it had not sent, {earlier!r}")
        original, path = self._files[earlier], self._place_of(name, stat.S_IFREG)
        self._files[name] = None
        if path and not original:
            self._leave_out(name, "it is a hard link to a file that was left out")
        elif path and original:
            try:
                _link(original, path)
            except OSError as error:
                self._leave_out(name, error.strerror)

    def _place_of(self, name: bytes, mode: int) -> Path | None:
        """Return None for an entry of a folder that was left out."""
        if name in self._folders or name in self._files:
            raise ProtocolError(f"a second entry named {name!r}")
        if not name and not stat.S_ISLNK(mode):
            return self._top(is_folder=stat.S_ISDIR(mode))
        folder_name, slash, leaf = name.rpartition(b"/")
        if not slash or folder_name not in self._folders or leaf in (b"", b".", b".."):
            raise ProtocolError(f"an entry outside its folder, {name!r}")
        folder = self._folders[folder_name]
        return folder / os.fsdecode(leaf) if folder else None

    def _top(self, *, is_folder: bool) -> Path:
        """The only link that is followed is the one that the user named."""
        top = self._destination
        if top.is_dir() and not is_folder:
            if self._source_name in ("", ".."):
                raise ProtocolError("a file in place of a folder")
            return top / self._source_name
        top.parent.mkdir(parents=True, exist_ok=True)
        return top.resolve() if top.is_dir() or top.is_file() else top

    def _store_folder(self, path: Path, mode: int, modified: int) -> None:
        if path.is_symlink():
            path.unlink()
        if not path.is_dir():
            path.mkdir()
            self._new_folders.append((path, mode, modified))

    def _store_file(
        self, path: Path, mode: int, modified: int, pieces: Iterator[bytes | int]
    ) -> None:
        """Replace a file only once all has come. A device such as /dev/stdout is written to."""
        if path == self._destination and path.exists() and not path.is_file():
            with path.open("wb") as device:
                for piece in pieces:
                    device.writelines(_zeros(piece) if isinstance(piece, int) else [piece])
            return
        with replacing(path) as draft:
            with draft.open("xb") as file:
                for piece in pieces:
                    if isinstance(piece, int):
                        file.truncate(file.seek(piece, os.SEEK_CUR))
                    else:
                        file.write(piece)
            _set_attributes(draft, mode, modified)

    def _pieces(self) -> Iterator[bytes | int]:
        """Yield a file's data, and the sizes of its holes."""
        while True:
            frame, payload = self._channel.receive(Frame.DATA, Frame.HOLE, Frame.LEFT_OUT)
            if frame is Frame.HOLE:
                if len(payload) != HOLE.size or HOLE.unpack(payload)[0] > LARGEST_FILE:
                    raise ProtocolError("a malformed hole")
                yield int(HOLE.unpack(payload)[0])
            elif frame is Frame.LEFT_OUT:
                self._note(frame, payload)
                raise _LeftOutError
            elif payload:
                yield payload
            else:
                return


def _skip(pieces: Iterator[bytes | int]) -> None:
    """Read past a file that can't be stored, so that the next entry can follow."""
    with suppress(_LeftOutError):
        for _ in pieces:
            pass


def _two_names(payload: bytes) -> tuple[bytes, bytes]:
    try:
        first, second, _ = payload.split(b"\0")
    except ValueError:
        raise ProtocolError("a malformed entry") from None
    return first, second


def _zeros(size: int) -> Iterator[bytes]:
    return (bytes(min(PAYLOAD_LIMIT, size - done)) for done in range(0, size, PAYLOAD_LIMIT))


def _link(original: Path, path: Path) -> None:
    with replacing(path) as draft:
        try:
            os.link(original, draft, follow_symlinks=False)
        except OSError as error:
            if error.errno not in CANNOT_LINK:
                raise
            shutil.copy2(original, draft, follow_symlinks=False)


def _set_attributes(path: Path, mode: int, modified: int) -> None:
    path.chmod(mode & HOST_MODE_BITS)
    os.utime(path, (modified, modified))

"""Copies files, folders and symbolic links over the channel, with their modes and times.

The guest is not trusted: whatever it sends, a `get` writes only at or under its destination.
"""

import os
import stat
from pathlib import Path
from typing import BinaryIO

from riffle.channel import ENTRY, PAYLOAD_LIMIT, Channel, Frame, ProtocolError, strings
from riffle.errors import RiffleError
from riffle.paths import replacing

# A set-ID bit chosen by the guest would act with the host user's rights.
HOST_MODE_BITS = 0o1777


def _raise_if_failed(frame: Frame, payload: bytes) -> None:
    if frame is Frame.FAILED:
        raise RiffleError(f"in the guest, {payload.decode(errors='replace')}")


def put(channel: Channel, source: Path, destination: str) -> None:
    """Copy to the guest. A file whose destination is a folder goes into that folder."""
    channel.send(Frame.PUT, strings(os.fsencode(destination), os.fsencode(source.name)))
    _send_tree(channel, source.resolve(), b"")
    channel.send(Frame.DONE)
    _raise_if_failed(*channel.receive(Frame.DONE, Frame.FAILED))


def _send_tree(channel: Channel, path: Path, name: bytes) -> None:
    status = path.lstat()
    link = os.fsencode(path.readlink()) if path.is_symlink() else b""
    entry = ENTRY.pack(int(status.st_mtime), status.st_mode) + strings(name, link)
    if stat.S_ISREG(status.st_mode):
        with path.open("rb") as file:
            channel.send(Frame.ENTRY, entry)
            while data := file.read(PAYLOAD_LIMIT):
                channel.send(Frame.DATA, data)
        channel.send(Frame.DATA)
    elif stat.S_ISDIR(status.st_mode):
        channel.send(Frame.ENTRY, entry)
        for child in sorted(path.iterdir()):
            _send_tree(channel, child, name + b"/" + os.fsencode(child.name))
    elif link:
        channel.send(Frame.ENTRY, entry)
    else:
        raise RiffleError(f"{path} is not a file, a folder or a symbolic link: leave it out")


def get(channel: Channel, source: str, destination: Path) -> None:
    """Copy from the guest. A file whose destination is a folder goes into that folder."""
    channel.send(Frame.GET, strings(os.fsencode(source)))
    receiver = _Receiver(channel, destination, Path(source).name)
    while True:
        frame, payload = channel.receive(Frame.ENTRY, Frame.DONE, Frame.FAILED)
        if frame is not Frame.ENTRY:
            break
        try:
            receiver.receive_entry(payload)
        except OSError:
            _skip_rest(channel)
            raise
    receiver.finish()
    _raise_if_failed(frame, payload)


def _skip_rest(channel: Channel) -> None:
    """Read to the end of a transfer that can't be stored, so that the next one can follow."""
    ends = (Frame.DONE, Frame.FAILED)
    while channel.receive(Frame.ENTRY, Frame.DATA, *ends)[0] not in ends:
        pass


class _Receiver:
    def __init__(self, channel: Channel, destination: Path, source_name: str) -> None:
        self.channel = channel
        self.destination = destination
        self.source_name = source_name
        # Entries may go only into folders that this transfer has seen to be real folders.
        self.folders: dict[bytes, Path] = {}
        self.new_folders: list[tuple[Path, int, int]] = []
        self.started = False

    def receive_entry(self, payload: bytes) -> None:
        try:
            name, link, _ = payload[ENTRY.size :].split(b"\0")
        except ValueError:
            raise ProtocolError("a malformed entry") from None
        modified, mode = ENTRY.unpack_from(payload)
        path = self._path_of(name, mode)
        if stat.S_ISDIR(mode):
            if path.is_symlink():
                path.unlink()
            if not path.is_dir():
                path.mkdir()
                self.new_folders.append((path, mode, modified))
            self.folders[name] = path
        elif stat.S_ISLNK(mode):
            path.unlink(missing_ok=True)
            path.symlink_to(os.fsdecode(link))
        else:
            self._receive_file(path, mode, modified)

    def finish(self) -> None:
        """Give new folders their modes last, as one may be read-only."""
        for path, mode, modified in reversed(self.new_folders):
            _set_attributes(path, mode, modified)

    def _path_of(self, name: bytes, mode: int) -> Path:
        if not self.started and not name and not stat.S_ISLNK(mode):
            self.started = True
            top = self.destination
            if top.is_dir() and not stat.S_ISDIR(mode):
                top /= self.source_name
            top.parent.mkdir(parents=True, exist_ok=True)
            return top.resolve() if top.is_dir() or top.is_file() else top
        folder, slash, leaf = name.rpartition(b"/")
        if not slash or folder not in self.folders or leaf in (b"", b".", b".."):
            raise ProtocolError(f"an entry outside its folder, {name!r}")
        return self.folders[folder] / os.fsdecode(leaf)

    def _receive_file(self, path: Path, mode: int, modified: int) -> None:
        """Replace a file only once all has come. A device such as /dev/stdout is written to."""
        if path == self.destination and path.exists() and not path.is_file():
            with path.open("wb") as device:
                self._receive_data(device)
            return
        with replacing(path) as draft:
            with draft.open("xb") as file:
                self._receive_data(file)
            _set_attributes(draft, mode, modified)

    def _receive_data(self, file: BinaryIO) -> None:
        while True:
            frame, data = self.channel.receive(Frame.DATA, Frame.FAILED)
            _raise_if_failed(frame, data)
            if not data:
                return
            file.write(data)


def _set_attributes(path: Path, mode: int, modified: int) -> None:
    path.chmod(mode & HOST_MODE_BITS)
    os.utime(path, (modified, modified))

"""Copies files, folders and links over the channel, with their modes, times and holes."""

import errno
import os
import stat
from collections.abc import Sequence
from pathlib import Path

from riffle.errors import RiffleError
from riffle.guest.channel import ENTRY, HOLE, PAYLOAD_LIMIT, Channel, Frame, strings, text_in
from riffle.guest.receiver import LARGEST_FILE, Receiver


class IncompleteCopyError(RiffleError):
    """All was copied but what `problems` names."""

    def __init__(self, problems: Sequence[str]) -> None:
        super().__init__("; ".join(problems))
        self.problems = problems


def get(channel: Channel, source: str, destination: Path) -> None:
    """Copy from the guest. A file whose destination is a folder goes into that folder."""
    channel.send(Frame.GET, strings(os.fsencode(source)))
    receiver = Receiver(channel, destination, Path(source).name)
    receiver.receive()
    if receiver.problems:
        raise IncompleteCopyError(receiver.problems)


def put(channel: Channel, source: Path, destination: str) -> None:
    """Copy to the guest. A file whose destination is a folder goes into that folder."""
    channel.send(Frame.PUT, strings(os.fsencode(destination), os.fsencode(source.name)))
    _send_tree(channel, source.resolve())
    channel.send(Frame.DONE)
    frame, payload = channel.receive(Frame.DONE, Frame.FAILED)
    if frame is Frame.FAILED:
        raise RiffleError(f"in the guest, {text_in(payload)}")


def _send_tree(channel: Channel, top: Path) -> None:
    first_names: dict[tuple[int, int], bytes] = {}
    waiting = [(top, b"")]
    while waiting:
        path, name = waiting.pop()
        status = path.lstat()
        if stat.S_ISDIR(status.st_mode):
            channel.send(Frame.ENTRY, _entry(status, name))
            children = sorted(path.iterdir(), reverse=True)
            waiting += [(child, name + b"/" + os.fsencode(child.name)) for child in children]
            continue
        first_name = name
        if status.st_nlink > 1:
            first_name = first_names.setdefault((status.st_dev, status.st_ino), name)
        if first_name != name:
            channel.send(Frame.HARD_LINK, strings(name, first_name))
        elif stat.S_ISLNK(status.st_mode):
            channel.send(Frame.ENTRY, _entry(status, name, os.fsencode(path.readlink())))
        elif stat.S_ISREG(status.st_mode):
            with path.open("rb", buffering=0) as file:
                channel.send(Frame.ENTRY, _entry(status, name))
                _send_contents(channel, file.fileno())
        else:
            raise RiffleError(f"{path} is not a file, a folder or a symbolic link: leave it out")


def _entry(status: os.stat_result, name: bytes, target: bytes = b"") -> bytes:
    return ENTRY.pack(int(status.st_mtime), status.st_mode) + strings(name, target)


def _send_contents(channel: Channel, file: int) -> None:
    position = end = 0
    while True:
        if position == end:
            start, end = _next_data(file, position)
            if start > position:
                channel.send(Frame.HOLE, HOLE.pack(start - position))
                position = start
        data = os.pread(file, min(PAYLOAD_LIMIT, end - position), position)
        channel.send(Frame.DATA, data)
        if not data:
            return
        position += len(data)


def _next_data(file: int, position: int) -> tuple[int, int]:
    """Return where the next data starts and ends. What can't tell, as in /proc, is all data."""
    try:
        start = os.lseek(file, position, os.SEEK_DATA)
        end = os.lseek(file, start, os.SEEK_HOLE)
    except OSError as error:
        size = os.fstat(file).st_size if error.errno == errno.ENXIO else 0
        return max(size, position), LARGEST_FILE
    return (start, end) if position <= start < end else (position, LARGEST_FILE)

"""A FIFO in a writable share joins the guest's programs to the host's. A runner opens it."""

import os
import socket
import stat
import subprocess
from pathlib import Path

from riffle.env.folders import Folders
from riffle.paths import BUILD

RUNNER = BUILD / "host" / "runner"


def start_fifo_runner(
    folders: Folders, guest_path: str, connection: socket.socket
) -> subprocess.Popen[bytes] | None:
    """The guest names the path, so what it really leads to is checked, and then held."""
    path = folders.writable_on_host(guest_path)
    if path is None:
        return None
    try:
        fifo = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    except (OSError, ValueError):
        return None
    try:
        is_there = Path(f"/proc/self/fd/{fifo}").readlink() == path
        if not is_there or not stat.S_ISFIFO(os.fstat(fifo).st_mode):
            return None
        return subprocess.Popen(
            [str(RUNNER), "--fifo", str(fifo)],
            stdin=connection.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[fifo],
            start_new_session=True,
        )
    except OSError:
        return None
    finally:
        os.close(fifo)

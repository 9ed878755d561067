"""Starts `riffle run --gdb` and, on this terminal, gdb. The machine ends when gdb does."""

import argparse
import os
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from riffle.building.build import build
from riffle.errors import STATUS_SYSTEM_FAILED, UsageError
from riffle.host import dying_with_parent, find_tool, install_packages, listed_packages
from riffle.images.archive import debug_archive_of
from riffle.paths import ROOT
from riffle.ports.building import built

POLL_SECONDS = 0.02


def main(arguments: argparse.Namespace) -> int:
    if arguments.machine == "kvm":
        raise UsageError("--machine kvm: its breakpoints can't reach other address spaces")
    install_packages(listed_packages("debug"))
    build("images", "place")
    with tempfile.TemporaryDirectory(prefix="riffle-debug-") as scratch:
        address = Path(scratch, "socket")
        guest_input, keyboard = os.pipe()
        # In a session of its own, so that Control-C reaches gdb alone.
        with subprocess.Popen(
            [ROOT / "tools" / "riffle", "run", *arguments.run_words, "--gdb", address],
            stdin=guest_input,
            start_new_session=True,
            preexec_fn=dying_with_parent(signal.SIGTERM),
        ) as run:
            try:
                if not _wait_until_listening(address, run):
                    return run.returncode
                status = _run_gdb(address, keyboard, arguments)
            finally:
                run.terminate()
    return STATUS_SYSTEM_FAILED if run.returncode == STATUS_SYSTEM_FAILED else status


def _wait_until_listening(address: Path, run: subprocess.Popen[bytes]) -> bool:
    while run.poll() is None:
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(str(address)) == 0:
                return True
        time.sleep(POLL_SECONDS)
    return False


def _run_gdb(address: Path, keyboard: int, arguments: argparse.Namespace) -> int:
    given = [str(path) for path, _ in arguments.put]
    archives = [path for path in given if debug_archive_of(Path(path)).is_file()]
    ports = [str(built(port) / "debug") for port in getattr(arguments, "with")]
    start = (
        f"python import sys; sys.path.insert(0, {str(ROOT / 'tools' / 'python')!r}); "
        f"from riffle.debug.in_gdb import attach; "
        f"attach({str(address)!r}, {keyboard}, {archives!r}, {given!r}, {ports!r})"
    )
    # A handler, unlike SIG_IGN, is not inherited.
    signal.signal(signal.SIGINT, lambda _number, _frame: None)
    return subprocess.call(
        [find_tool("gdb", "gdb"), "--quiet", "--eval-command", start, *arguments.gdb_words],
        pass_fds=[keyboard],
        preexec_fn=dying_with_parent(signal.SIGKILL),
    )

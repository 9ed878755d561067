"""The guest's network card. The emulator itself is its router and its DHCP server."""

import ctypes
import os
import socket
from collections.abc import Sequence
from contextlib import suppress
from io import FileIO
from pathlib import Path

from riffle.errors import UsageError

NETWORKS = ("none", "closed", "open")
HOST_ADDRESS = "127.0.0.1"
PIDFD_GETFD = 438  # the number of that system call, on every architecture

Forward = tuple[int, int]  # the host's port, and the guest's


def check_forwards(network: str | None, forwards: Sequence[Forward]) -> None:
    """Refuse now what the emulator would, later and less clearly."""
    seen = set()
    for host_port, guest_port in forwards:
        option = f"--forward {host_port}:{guest_port}"
        if network == "none":
            raise UsageError(f"{option}: with --network none there is no card to forward to")
        if host_port in seen:
            raise UsageError(f"{option}: port {host_port} is forwarded already")
        seen.add(host_port)
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((HOST_ADDRESS, host_port))
            except OSError as error:
                raise UsageError(f"{option}: {error.strerror}; choose another port") from None


def card_options(network: str | None, forwards: Sequence[Forward]) -> list[str]:
    """Unless a network is named, there is a card only if ports are forwarded, and it is closed."""
    if network == "none" or not (network or forwards):
        return []
    settings = ["user", "id=network", f"restrict={'off' if network == 'open' else 'on'}"]
    settings += [f"hostfwd=tcp:{HOST_ADDRESS}:{host}-:{guest}" for host, guest in forwards]
    card = "virtio-net-pci,netdev=network,disable-legacy=on,romfile="
    return ["-netdev", ",".join(settings), "-device", card]


def _lengthen_if_forwarded(descriptor: int, ports: set[int]) -> None:
    with socket.socket(fileno=descriptor) as shared:
        is_listening = shared.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN)
        if is_listening and shared.family == socket.AF_INET and shared.getsockname()[1] in ports:
            shared.listen(socket.SOMAXCONN)


def lengthen_backlogs(emulator_pid: int, forwards: Sequence[Forward]) -> None:
    """Let many clients connect to a forwarded port at once.

    libslirp listens with a backlog of one, so most of a burst would have to try again a second
    later. That still happens on a host that doesn't let a process share its child's descriptors.
    """
    if not forwards:
        return
    ports = {host_port for host_port, _ in forwards}
    system_call = ctypes.CDLL(None).syscall
    with suppress(OSError), FileIO(os.pidfd_open(emulator_pid)) as emulator:
        for entry in Path(f"/proc/{emulator_pid}/fd").iterdir():
            if entry.is_socket():
                shared = system_call(PIDFD_GETFD, emulator.fileno(), int(entry.name), 0)
                if shared >= 0:
                    _lengthen_if_forwarded(shared, ports)

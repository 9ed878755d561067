"""The guest's network card. The emulator itself is its router and its DHCP server."""

import socket
from collections.abc import Sequence

from riffle.errors import UsageError

NETWORKS = ("none", "closed", "open")
HOST_ADDRESS = "127.0.0.1"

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
    settings = [
        "user",
        "id=network",
        "ipv6=off",
        f"restrict={'off' if network == 'open' else 'on'}",
    ]
    settings += [f"hostfwd=tcp:{HOST_ADDRESS}:{host}-:{guest}" for host, guest in forwards]
    card = "virtio-net-pci,netdev=network,disable-legacy=on,romfile="
    return ["-netdev", ",".join(settings), "-device", card]

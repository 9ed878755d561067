"""The host's end of a forwarded port."""

import socket
from contextlib import ExitStack

LOOPBACK = "127.0.0.1"
AWAIT_ADDRESS = "until dmesg | grep -q 'DHCP gave the address 10.0.2.15'; do sleep 0.1; done"


def free_ports(count):
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]

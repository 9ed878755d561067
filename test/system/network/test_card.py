"""The guest and the host's loopback, through the card: --forward, crashes and moves."""

import hashlib
import os
import random
import select
import socket
import socketserver
import struct
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler
from itertools import pairwise
from pathlib import Path

import pytest

from harness.components import status
from harness.guest import TIMEOUT_SECONDS
from harness.loopback import AWAIT_ADDRESS, LOOPBACK, free_ports
from riffle.guest.qmp import Qmp
from riffle.paths import BUILD

HOST_FROM_GUEST = "10.0.2.2"  # the emulator's name for the host's loopback
IPV6_HOST_FROM_GUEST = "fec0::2"
CROWD = 100
TURNS = 5
MEGABYTE = 1_000_000
# More than the host's socket buffers hold, so that the guest is still sending when all have moved.
DOWNLOAD_BYTES = int(os.environ.get("RIFFLE_DOWNLOAD_MB", "8")) * MEGABYTE
BLOCK_BYTES = 1 << 16
CRASHES = 3
PACKETS = 10
PCAP_HEADER_BYTES = 24
PCAP_RECORD = struct.Struct("=8xI4x")  # the size of the frame that follows
IP_FRAME = struct.Struct("!12xH4xH6x4s")  # the Ethernet type, and IP's ID and source
ETHERTYPE_IP = 0x800
CRASH_THE_DRIVER = (
    f"for crash in $(seq {CRASHES}); do"
    "  sleep 0.2; until service crash virtio-net; do sleep 0.1; done;"
    "done; until service list | grep -q '^virtio-net  *running'; do sleep 0.1; done"
)
# A CGI script that answers when every component has moved again, or one has rolled back.
AWAIT_MOVES = """#!/bin/sh
goal=$(rerand status | awk 'NR > 1 && $2 > most {most = $2} END {print most + 1}')
behind='NR > 1 && $3 > 0 {failed = 1} NR > 1 && $2 < goal {late = 1} END {exit failed || !late}'
while rerand status | awk -v goal=$goal "$behind"; do sleep 0.3; done
printf 'Content-Type: text/plain\\r\\n\\r\\nmoved'
"""


@contextmanager
def in_background(function):
    """The guest must be driven from the main thread. Yields the future of the function's result."""
    pool = ThreadPoolExecutor(1)
    try:
        yield pool.submit(function)
    finally:
        pool.shutdown(wait=False)


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def first_answer(port, request):
    """Connect once the guest listens: until then the emulator refuses, or accepts and hangs up."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        connection = socket.socket()
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, BLOCK_BYTES)
        connection.settimeout(TIMEOUT_SECONDS)
        try:
            connection.connect((LOOPBACK, port))
            connection.sendall(request)
            if connection.recv(1, socket.MSG_PEEK):
                return connection
        except ConnectionError:
            pass
        connection.close()
        time.sleep(0.1)
    raise TimeoutError(f"nothing answered on port {port}")


@contextmanager
def http_body(port, path):
    request = f"GET {path} HTTP/1.0\r\n\r\n".encode()
    with first_answer(port, request) as connection, connection.makefile("rb") as response:
        assert b" 200 " in response.readline()
        while response.readline().strip():
            pass
        yield response


@pytest.mark.parametrize("system", ["riffle", "linux"])
def test_forward_reaches_the_guest_from_the_loopback_alone(riffle, system):
    (port,) = free_ports(1)

    def ask():
        with first_answer(port, b"question\n") as connection:
            listeners = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
            addresses = {row[1] for row in listeners if row[1].endswith(f":{port:04X}")}
            return connection.recv(BLOCK_BYTES), addresses

    with in_background(ask) as asked:
        result = riffle(
            *("run", "--os", system, "--forward", f"{port}:7", "--exec", "nc -l -p 7 -e cat")
        )
        assert result.status == 0, result
        assert asked.result() == (b"question\n", {f"0100007F:{port:04X}"})


def test_a_bad_forward_is_refused_by_name(riffle):
    with socket.create_server((LOOPBACK, 0)) as holder:
        taken, free = f"{holder.getsockname()[1]}:80", f"{free_ports(1)[0]}:80"
        for arguments in (
            ["80"],
            ["0:80"],
            ["80:65536"],
            [taken],
            [free, "--forward", free],
            [free, "--network", "none"],
        ):
            result = riffle("run", "--exec", "true", "--forward", *arguments)
            assert result.status == 2
            assert arguments[0] in result.errors
            assert len(result.errors.splitlines()) == 1


def test_a_download_is_whole_while_everything_moves(boot, tmp_path):
    (port,) = free_ports(1)
    contents = random.randbytes(DOWNLOAD_BYTES)
    (tmp_path / "large").write_bytes(contents)
    guest = boot("rerand=100ms", forwards=[(port, 80)])
    guest.put(tmp_path / "large", "large")
    guest.check("mkdir cgi-bin")
    guest.write("cgi-bin/moves", AWAIT_MOVES, 0o755)
    guest.write("cgi-bin/stop", "#!/bin/sh\necho; echo stopping; touch ../stop\n", 0o755)

    def download():
        try:
            with http_body(port, "/large") as body:
                start = body.read(MEGABYTE)
                with http_body(port, "/cgi-bin/moves") as answer:
                    assert answer.read() == b"moved"
                return start + body.read()
        finally:
            with http_body(port, "/cgi-bin/stop"):
                pass

    before, started = status(guest), time.monotonic()
    with in_background(download) as downloaded:
        guest.check(
            "httpd && until [ -e stop ]; do sleep 0.5; done; sleep 0.2",
            timeout=TIMEOUT_SECONDS * DOWNLOAD_BYTES / (8 * MEGABYTE),
        )
        assert hashlib.sha256(downloaded.result()).digest() == hashlib.sha256(contents).digest()
    after = status(guest)
    moves = {name: row["generation"] - before[name]["generation"] for name, row in after.items()}
    print(f"{DOWNLOAD_BYTES} bytes in {time.monotonic() - started:.1f} s, with the moves {moves}")
    assert all(moves.values())
    assert not any(row["rollbacks"] or row["restarts"] for row in after.values()), guest.log


def test_crashes_of_the_driver_change_no_byte_of_a_download(boot):
    sent = hashlib.sha256()
    stopping = threading.Event()

    class EndlessFile(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            if self.path == "/stop":
                stopping.set()
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, BLOCK_BYTES)
            while not stopping.is_set():
                block = random.randbytes(BLOCK_BYTES)
                sent.update(block)
                self.wfile.write(block)

    guest = boot("inspect=on", "rerand=off", network="open")
    with serving(socketserver.ThreadingTCPServer((LOOPBACK, 0), EndlessFile)) as port:
        site = f"http://{HOST_FROM_GUEST}:{port}"
        output = guest.check(
            f"{AWAIT_ADDRESS}; wget -q {site}/file & until [ -s file ]; do sleep 0.1; done;"
            f"{CRASH_THE_DRIVER}; wget -q {site}/stop && wait $! && sha256sum <file"
        )
    assert output == f"{sent.hexdigest()}  -\n"
    assert status(guest)["virtio-net"]["restarts"] == CRASHES


def test_an_echo_is_whole_while_the_driver_crashes_and_both_are_verified(boot):
    port, end_port = free_ports(2)
    guest = boot("inspect=on", "rerand=off", forwards=[(port, 7), (end_port, 8)])
    verify = "for i in 1 2 3 4; do rerand --verify net virtio-net || exit; done"
    stopping = threading.Event()

    def bounce():
        with first_answer(port, b"x") as connection, connection.makefile("rb") as echoed:
            assert echoed.read(1) == b"x"
            while not stopping.is_set():
                block = random.randbytes(BLOCK_BYTES)
                connection.sendall(block)
                assert echoed.read(BLOCK_BYTES) == block

    def await_the_end():
        first_answer(end_port, b"x").close()
        stopping.set()

    with in_background(bounce) as bounced, in_background(await_the_end):
        guest.check(
            "nc -l -p 7 -e tee echoed & until [ -s echoed ]; do sleep 0.1; done;"
            f"{CRASH_THE_DRIVER}; {verify}; nc -l -p 8 -e cat; wait $!"
        )
        bounced.result()
    assert status(guest)["virtio-net"]["restarts"] == CRASHES


class Echo(socketserver.BaseRequestHandler):
    def handle(self):
        data, connection = self.request
        connection.sendto(data, self.client_address)


def test_a_large_datagram_crosses_the_card_in_fragments(guest_with):
    guest = guest_with(network="open")
    server = socketserver.UDPServer((LOOPBACK, 0), Echo)
    server.max_packet_size = BLOCK_BYTES
    datagram = random.randbytes(20_000)
    with serving(server) as port:
        command = f"{AWAIT_ADDRESS}; {guest.program('bounce_datagram')} {HOST_FROM_GUEST} {port}"
        result = guest.run(command, stdin=datagram)
    assert result.stdout == datagram, result


@pytest.mark.parametrize(("network", "is_reached"), [("closed", False), ("open", True)])
def test_the_guest_reaches_the_host_only_if_asked(guest_with, network, is_reached):
    guest = guest_with(network=network)
    with socket.create_server((LOOPBACK, 0)) as listener:
        port = listener.getsockname()[1]
        result = guest.run(f"{AWAIT_ADDRESS}; nc -z -w 20 {HOST_FROM_GUEST} {port}")
        has_caller = bool(select.select([listener], [], [], 0)[0])
    assert (result.status == 0, has_caller) == (is_reached, is_reached), result


@pytest.mark.parametrize(("network", "is_reached"), [("closed", False), ("open", True)])
def test_the_same_holds_for_ipv6(guest_with, network, is_reached):
    guest = guest_with(network=network)
    try:
        listener = socket.create_server(("::1", 0), family=socket.AF_INET6)
    except OSError:
        pytest.skip("the host's loopback has no IPv6")
    with listener:
        result = guest.run(
            "until dmesg | grep -q 'the router gave the address'; do sleep 0.1; done;"
            f"nc -z -w 20 {IPV6_HOST_FROM_GUEST} {listener.getsockname()[1]}"
        )
        has_caller = bool(select.select([listener], [], [], 0)[0])
    assert (result.status == 0, has_caller) == (is_reached, is_reached), result


def test_a_crowd_connects_at_once_while_everything_moves(boot):
    (port,) = free_ports(1)
    guest = boot("rerand=100ms", forwards=[(port, 7)])
    server = guest.program("echo_server")

    def talk():
        with first_answer(port, b"x") as first, ExitStack() as stack:
            try:
                clients = [stack.enter_context(socket.socket()) for _ in range(CROWD)]
                for client in clients:
                    client.setblocking(False)
                    client.connect_ex((LOOPBACK, port))
                for turn in range(TURNS):
                    for client in clients:
                        client.settimeout(TIMEOUT_SECONDS)
                        client.sendall(b"%8d" % (turn * client.fileno()))
                    for client in clients:
                        with client.makefile("rb") as echoed:
                            assert int(echoed.read(8)) == turn * client.fileno()
            finally:
                first.sendall(b"end")

    with in_background(talk) as talked:
        guest.check(f"PORT=7 {server}")
        talked.result()


def test_a_datagram_socket_hears_its_new_peer_at_another_address(guest_with):
    guest = guest_with(network="closed")
    assert "passed: " in guest.check(f"{AWAIT_ADDRESS}; {guest.program('change_peer')}")


def test_a_power_off_waits_for_what_an_ended_program_has_sent(riffle):
    def read_late(listener):
        data, count = listener.accept()[0], listener.accept()[0]
        with data, count, data.makefile("rb") as received, count.makefile("rb") as told:
            total = int(told.read())
            time.sleep(2)
            return len(received.read()), total

    with socket.create_server((LOOPBACK, 0)) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, BLOCK_BYTES)
        listener.settimeout(TIMEOUT_SECONDS)
        command = f"{AWAIT_ADDRESS}; HOST={HOST_FROM_GUEST} PORT={listener.getsockname()[1]} ./send"
        with in_background(lambda: read_late(listener)) as read:
            result = riffle(
                *("run", "--network", "open", "--exec", command),
                *("--put", f"{BUILD / 'programs/send_and_leave'}:/root/send"),
            )
            assert result.status == 0, result
            received, total = read.result()
    assert received == total


def packet_ids(capture: bytes) -> list[int]:
    """Of the IP packets that the guest sent, from a file in the pcap format."""
    ids, at = [], PCAP_HEADER_BYTES
    while at < len(capture):
        (size,) = PCAP_RECORD.unpack_from(capture, at)
        at += PCAP_RECORD.size
        kind, number, source = IP_FRAME.unpack_from(capture, at)
        if kind == ETHERTYPE_IP and source == socket.inet_aton("10.0.2.15"):
            ids.append(number)
        at += size
    return ids


def test_no_packet_id_tells_the_next(boot, tmp_path):
    guest = boot("rerand=off", network="open", qmp=tmp_path / "qmp")
    guest.check(AWAIT_ADDRESS)
    Qmp(tmp_path / "qmp").monitor(
        f"object_add filter-dump,id=dump,netdev=network,file={tmp_path / 'capture'}"
    )
    with serving(socketserver.UDPServer((LOOPBACK, 0), Echo)) as port:
        bounce = f"echo | {guest.program('bounce_datagram')} {HOST_FROM_GUEST} {port}"
        guest.check(f"for i in $(seq {PACKETS}); do {bounce}; done")
    ids = packet_ids((tmp_path / "capture").read_bytes())
    assert len(ids) >= PACKETS
    assert sum(abs(second - first) < PACKETS for first, second in pairwise(ids)) < PACKETS / 2

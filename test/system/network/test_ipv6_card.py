"""IPv6 on the card: with the emulator's router, and with a neighbour that the test plays."""

import random
import socket
import struct
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from harness.components import status
from harness.guest import TIMEOUT_SECONDS
from riffle.guest.qmp import Qmp

OWN = "fec0::5054:ff:fe12:3456"
OWN_ON_LINK = "fe80::5054:ff:fe12:3456"
AWAIT_ADDRESSES = (
    "until [ $(dmesg | grep -c ' gave the address ') = 2 ]; do sleep 0.1; done"  # of both families
)
GUEST_CARD = bytes.fromhex("525400123456")
NEIGHBOUR_CARD = bytes.fromhex("020000000099")
NEIGHBOUR = "fe80::99"
ETHERTYPE_IPV6 = b"\x86\xdd"
CARD_OPTION = b"\2\1" + NEIGHBOUR_CARD
ETHERTYPE_AT = 12
HEADERS_BYTES = 54  # Ethernet's and IPv6's
NEXT_HEADER_AT = 20
HOP_BY_HOP, UDP, FRAGMENT, ICMP, DESTINATION_OPTIONS = 0, 17, 44, 58, 60
UNREACHABLE, TOO_BIG, SOLICITATION, ADVERTISEMENT = 1, 2, 135, 136
FRAGMENT_HEADER = struct.Struct("!BxHI")  # the next header, the offset with the "more" bit, the ID
PIECE_BYTES = 1200
BEFORE_MOVES, AFTER_MOVES = 7, 8  # the ports of two echo servers, which run in turn


@pytest.mark.parametrize(("network", "servers"), [("closed", []), ("open", ["10.0.2.3"])])
def test_the_card_gets_addresses_and_only_an_open_one_a_name_server(guest_with, network, servers):
    guest = guest_with(network=network)
    assert guest.check(f"{AWAIT_ADDRESSES}; {guest.program('describe_host')}").splitlines() == [
        *("lo 127.0.0.1", "eth0 10.0.2.15", "lo ::1", f"eth0 {OWN_ON_LINK}%eth0", f"eth0 {OWN}"),
        *(f"nameserver {server}" for server in servers),
    ]


def test_each_own_address_reaches_the_others(guest_with):
    guest = guest_with(network="closed")
    routes = [OWN, f"{OWN_ON_LINK}%eth0", f"-s ::1 {OWN}", f"-s {OWN} ::1"]
    routes += [f"-s {OWN} {OWN_ON_LINK}%eth0", f"-s {OWN_ON_LINK}%eth0 {OWN}"]
    output = guest.check(
        f"{AWAIT_ADDRESSES}; PORT=7007 {guest.program('echo_server')} &"
        "until nc -z ::1 7007; do sleep 0.1; done;"
        + "".join(f"echo {number} | nc -n {route} 7007;" for number, route in enumerate(routes))
        + "printf end | nc ::1 7007; wait $!"
    )
    assert output.split() == [str(number) for number in range(len(routes))]


def packed(address):
    return socket.inet_pton(socket.AF_INET6, address)


def with_checksum(protocol, payload, at):
    covered = packed(NEIGHBOUR) + packed(OWN_ON_LINK) + struct.pack("!II", len(payload), protocol)
    covered += payload + bytes(len(payload) % 2)
    checksum = 0xFFFF - int.from_bytes(covered) % 0xFFFF
    return payload[:at] + checksum.to_bytes(2) + payload[at + 2 :]


def packet(protocol, payload):
    header = struct.pack("!IHBB", 6 << 28, len(payload), protocol, 255)
    return header + packed(NEIGHBOUR) + packed(OWN_ON_LINK) + payload


def icmp(kind, body):
    return packet(ICMP, with_checksum(ICMP, bytes([kind, 0, 0, 0]) + body, 2))


def fragments(whole, identity):
    for start in range(0, len(whole), PIECE_BYTES):
        header = FRAGMENT_HEADER.pack(UDP, start | (start + PIECE_BYTES < len(whole)), identity)
        yield packet(FRAGMENT, header + whole[start : start + PIECE_BYTES])


def datagram(port, contents):
    header = struct.pack("!HHHH", port, port, 8 + len(contents), 0)
    return with_checksum(UDP, header + contents, 6)


class Neighbour:
    """Puts frames on the guest's link, and takes all that the guest sends."""

    def __init__(self, folder):
        self._links = {}
        with closing(Qmp(folder / "qmp")) as qmp:
            for name, way in (("in", "queue=tx,indev=in"), ("out", "queue=rx,outdev=out")):
                with socket.create_server(str(folder / name), family=socket.AF_UNIX) as listener:
                    assert not qmp.monitor(f"chardev-add socket,id={name},path={folder / name}")
                    self._links[name] = listener.accept()[0]
                self._links[name].settimeout(TIMEOUT_SECONDS)
                redirector = f"filter-redirector,id=filter-{name},netdev=network,{way}"
                assert not qmp.monitor(f"object_add {redirector}")
        self._frames = self._links["out"].makefile("rb")

    def send(self, *packets):
        for each in packets:
            frame = GUEST_CARD + NEIGHBOUR_CARD + ETHERTYPE_IPV6 + each
            self._links["in"].sendall(len(frame).to_bytes(4) + frame)

    def receive(self, *protocols):
        """Return the next packet of one of these, as its protocol and its payload."""
        while True:
            frame = self._frames.read(int.from_bytes(self._frames.read(4)))
            assert frame
            if frame[ETHERTYPE_AT:].startswith(ETHERTYPE_IPV6):
                protocol, payload = frame[NEXT_HEADER_AT], frame[HEADERS_BYTES:]
                if protocol == ICMP and payload[0] == SOLICITATION:
                    self.send(icmp(ADVERTISEMENT, bytes(4) + packed(NEIGHBOUR) + CARD_OPTION))
                elif protocol in protocols:
                    return protocol, payload

    def receive_in_fragments(self):
        """Return the fragments' ID, and the datagram's contents."""
        whole, has_more = b"", True
        while has_more:
            _, piece = self.receive(FRAGMENT)
            _, offset, identity = FRAGMENT_HEADER.unpack_from(piece)
            whole, has_more = whole + piece[FRAGMENT_HEADER.size :], offset & 1
        return identity, whole[8:]

    def bounce(self, port):
        """Wait for the server. All that was sent before has been handled when this returns."""
        self.send(packet(UDP, datagram(port, b"ping")))
        while (answer := self.receive(UDP, ICMP))[0] != UDP:
            if answer[1][0] == UNREACHABLE:
                time.sleep(0.1)
                self.send(packet(UDP, datagram(port, b"ping")))

    def close(self):
        for each in (self._frames, *self._links.values()):
            each.close()


def send_damaged_packets(neighbour):
    neighbour.send(
        packet(HOP_BY_HOP, b"\0"),
        packet(DESTINATION_OPTIONS, bytes([UDP, 0, 0, 0, 0, 0, 0, 1])),
        packet(FRAGMENT, b"\0"),
        icmp(ADVERTISEMENT, bytes(4) + packed("fe80::98") + b"\2"),
        icmp(SOLICITATION, bytes(4) + packed(OWN_ON_LINK) + b"\1\0"),
        icmp(TOO_BIG, (48).to_bytes(4) + bytes(24) + packed(NEIGHBOUR)),
    )
    for piece in fragments(bytes(0xFFFF), 1):
        neighbour.send(piece)
        neighbour.bounce(BEFORE_MOVES)


def converse(neighbour):
    contents = random.randbytes(20_000)
    first, *rest = fragments(datagram(AFTER_MOVES, contents), 2)
    neighbour.bounce(BEFORE_MOVES)
    send_damaged_packets(neighbour)
    neighbour.send(*reversed(rest), packet(UDP, datagram(BEFORE_MOVES, b"end")))
    neighbour.bounce(AFTER_MOVES)
    try:
        neighbour.send(first)
        identity, echoed = neighbour.receive_in_fragments()
        assert echoed == contents
        neighbour.send(*fragments(datagram(AFTER_MOVES, contents), 3))
        assert neighbour.receive_in_fragments()[0] != identity + 1
    finally:
        neighbour.send(packet(UDP, datagram(AFTER_MOVES, b"end")))


def test_fragments_outlast_moves_and_damaged_packets_harm_nothing(boot, tmp_path):
    guest = boot("rerand=off", network="closed", qmp=tmp_path / "qmp")
    guest.check(AWAIT_ADDRESSES)
    server = guest.program("echo_server")
    with ThreadPoolExecutor(1) as pool, closing(Neighbour(tmp_path)) as neighbour:
        conversation = pool.submit(converse, neighbour)
        guest.check(
            f"PORT={BEFORE_MOVES} {server} && rerand --verify net && rerand --verify net &&"
            f"PORT={AFTER_MOVES} {server}"
        )
        conversation.result()
    assert status(guest)["net"]["restarts"] == 0

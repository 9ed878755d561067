"""A relay between a verifier and a test's device, which notes the answers and may change them."""

import socketserver
import threading
from contextlib import closing, contextmanager

from riffle.attest import rig, wire


class _Relay(socketserver.StreamRequestHandler):
    def handle(self):
        with closing(self.server.device.link()) as link:
            while start := self.rfile.read(wire.HEADER.size):
                size = wire.HEADER.unpack(start)[-1]
                answer = link.transfer(start + self.rfile.read(size - len(start)))
                self.server.answers.append(answer)
                change = self.server.changes.get(wire.HEADER.unpack_from(answer)[2], bytes)
                self.wfile.write(change(answer))


@contextmanager
def tapped(device):
    """Yield a server with an `address`, the `answers` so far, and `changes` by kind of answer."""
    with socketserver.TCPServer((rig.HOST, 0), _Relay) as tap:
        tap.device, tap.address, tap.answers, tap.changes = device, tap.server_address, [], {}
        threading.Thread(target=tap.serve_forever, daemon=True).start()
        try:
            yield tap
        finally:
            tap.shutdown()

"""A guest's shell that takes one command at a time, while the test goes on with work of its own."""

import socket
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from riffle.guest import session
from riffle.guest.channel import Channel

END_OF_OUTPUT = b"\0"


class Shell:
    def __init__(self, connection: socket.socket, status: Future[int]) -> None:
        self._connection = connection
        self._status = status
        self._unread = b""

    def check(self, command: str) -> str:
        """Run a command that must succeed, and return what came on both streams since the last."""
        print(f"$ {command}")  # pytest shows these after a hang
        self._connection.sendall(f"{{ {command}\n}} </dev/null; printf '\\0%d\\0' $?\n".encode())
        output, status = self._next_part(), self._next_part()
        assert status == "0", f"{command}\nstatus {status}\n{output}"
        return output

    def wait_until(self, condition: str) -> None:
        self.check(f"until {{ {condition}; }} >/dev/null 2>&1; do sleep 0.2; done")

    def _next_part(self) -> str:
        while END_OF_OUTPUT not in self._unread:
            more = self._connection.recv(1 << 16)
            assert more, f"the shell ended with {self._status.result()}: {self._unread!r}"
            self._unread += more
        part, _, self._unread = self._unread.partition(END_OF_OUTPUT)
        return part.decode(errors="replace")


@contextmanager
def running_shell(channel: Channel) -> Iterator[Shell]:
    """If the block fails, the channel may be left busy, so that only a new boot can be used."""
    ours, theirs = socket.socketpair()

    def serve() -> int:
        with theirs:
            return session.execute(channel, "sh", session.Streams(*[theirs.fileno()] * 3))

    pool = ThreadPoolExecutor(1)
    status = pool.submit(serve)
    pool.shutdown(wait=False)
    with ours:
        yield Shell(ours, status)
        ours.shutdown(socket.SHUT_WR)
        status.result()

"""A terminal, typed at as a user would."""

import os
import re
import select

from harness.guest import TIMEOUT_SECONDS

PROMPT = rb"riffle:\S+# "


class Console:
    def __init__(self, keyboard, screen):
        self.keyboard, self.screen, self.unread = keyboard, screen, b""

    def type(self, keys):
        os.write(self.keyboard, keys)

    def expect(self, pattern):
        """Return what came before the pattern."""
        while not (match := re.search(pattern, self.unread)):
            ready = select.select([self.screen], [], [], TIMEOUT_SECONDS / 2)[0]
            more = os.read(self.screen, 4096) if ready else b""
            assert more, f"no {pattern} in {self.unread}"
            self.unread += more
        before, self.unread = self.unread[: match.start()], self.unread[match.end() :]
        return before

    def start(self, command):
        self.type(command.encode() + b"\r")
        self.expect(re.escape(command.encode()) + b"\r\n")

    def run(self, command):
        self.start(command)
        return self.expect(PROMPT)

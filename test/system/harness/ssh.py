"""The host's OpenSSH, with nothing of the host's own: no settings, agent, keys or known hosts."""

import os
import subprocess
import termios
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.console import Console
from harness.guest import Result
from harness.loopback import AWAIT_ADDRESS, LOOPBACK
from harness.shell import Shell
from riffle.host import install_packages, listed_packages

ROWS_AND_COLUMNS = (30, 100)


class SshClient:
    """Its key is new, and so is its list of known hosts. Both are in `folder`."""

    def __init__(self, folder: Path, port: int) -> None:
        install_packages(listed_packages("ssh-client"))
        key, askpass = folder / "key", folder / "askpass"
        askpass.write_text('#!/bin/sh\necho "$PASSWORD"\n')
        askpass.chmod(0o755)
        self._environment = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(folder),
            "TERM": "xterm-256color",
            "SSH_ASKPASS": str(askpass),
            "SSH_ASKPASS_REQUIRE": "force",
        }
        keygen = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "test", "-f", key]
        subprocess.run(keygen, env=self._environment, check=True)
        self.public_key = key.with_suffix(".pub").read_text().strip()
        settings = {
            "HostName": LOOPBACK,
            "Port": port,
            "IdentityFile": key,
            "IdentitiesOnly": "yes",
            "IdentityAgent": "none",
            "UserKnownHostsFile": folder / "known_hosts",
            "GlobalKnownHostsFile": "none",
            "StrictHostKeyChecking": "accept-new",
            "NumberOfPasswordPrompts": 1,
            "LogLevel": "ERROR",
        }
        self._options = ["-F", "none", *(f"-o{name}={value}" for name, value in settings.items())]

    def run(self, program: str, *words: str | Path, stdin=b"", password="") -> Result:
        """`program` is ssh or scp. Any host's name means the guest."""
        method = "password" if password else "publickey"
        process = subprocess.run(
            [program, *self._options, f"-oPreferredAuthentications={method}", *words],
            env={**self._environment, "PASSWORD": password},
            input=stdin,
            capture_output=True,
            check=False,
        )
        return Result(process.returncode, process.stdout, process.stderr)

    @contextmanager
    def terminal(self, *words: str) -> Iterator[tuple[Console, subprocess.Popen]]:
        """Run ssh at a terminal of its own. Unless it has ended with the block, it is killed."""
        master, slave = os.openpty()
        with os.fdopen(master, "rb", buffering=0):
            with os.fdopen(slave, "rb", buffering=0):
                termios.tcsetwinsize(slave, ROWS_AND_COLUMNS)
                process = subprocess.Popen(
                    ["ssh", *self._options, "-oBatchMode=yes", "-t", *words],
                    env=self._environment,
                    preexec_fn=lambda: os.login_tty(slave),
                )
            with process:
                try:
                    yield Console(master, master), process
                finally:
                    process.kill()


def start_dropbear(shell: Shell, client: SshClient) -> None:
    """Both root and `user` admit the client's key."""
    admit = f"mkdir ~/.ssh && echo {client.public_key} >~/.ssh/authorized_keys"
    shell.check(f"{admit} && su user -c '{admit}' && dropbear -R && {AWAIT_ADDRESS}")

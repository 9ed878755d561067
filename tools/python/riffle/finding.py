"""Finds the host's programs. It is apart from host.py, which `riffle cc` has no time to load."""

import os

from riffle.errors import RiffleError

# Debian leaves these off an ordinary user's PATH, and mke2fs is there.
ADMINISTRATOR_FOLDERS = ("/usr/sbin", "/sbin")


def find_tool(program: str, package: str) -> str:
    """Return the program's path, or say which package has it."""
    for folder in (*os.environ.get("PATH", os.defpath).split(os.pathsep), *ADMINISTRATOR_FOLDERS):
        path = os.path.join(folder, program)
        if os.access(path, os.X_OK) and not os.path.isdir(path):
            return path
    raise RiffleError(f"{program} is missing: run `apt-get install --reinstall {package}`")

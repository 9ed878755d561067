"""The pinned Python packages that tests and linters need. Running Riffle needs none of them."""

import shutil
import sys
from pathlib import Path

from riffle.building.sources import file_sha256
from riffle.errors import say
from riffle.host import run_quietly
from riffle.paths import CACHE, ROOT, locked

REQUIREMENTS = ROOT / "tools" / "requirements.txt"
KEY_DIGITS = 12


def python_with_tools() -> Path:
    """Return the Python of a virtual environment that has tools/requirements.txt installed."""
    key = file_sha256(REQUIREMENTS)[:KEY_DIGITS]
    folder = CACHE / f"python{sys.version_info.major}.{sys.version_info.minor}-{key}"
    python = folder / "bin" / "python"
    complete = folder / "complete"
    with locked(CACHE / "python.lock", "installing Python packages"):
        if not (complete.exists() and python.exists()):
            say(f"installing {REQUIREMENTS} into {folder}")
            shutil.rmtree(folder, ignore_errors=True)
            run_quietly(sys.executable, "-m", "venv", folder)
            run_quietly(python, "-m", "pip", "install", "--no-deps", "--requirement", REQUIREMENTS)
            complete.touch()
    return python

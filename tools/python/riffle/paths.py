"""Where things are, and the locks that let several checkouts and runs share them."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from riffle.errors import say

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("RIFFLE_BUILD_DIR") or ROOT / "build").absolute()
IMAGES = BUILD / "images"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "riffle"


@contextmanager
def locked(path: Path, waiting_for: str | None = None) -> Iterator[None]:
    """Hold the lock file `path`. The kernel releases it however this process ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if waiting_for:
                say(f"waiting for another process to finish {waiting_for}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a name to write to, which then becomes `path` at once: no reader sees half a file."""
    draft = path.with_name(f".riffle-{os.urandom(8).hex()}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

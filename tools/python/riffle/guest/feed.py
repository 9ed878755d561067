"""`riffle run --feed`: makes newly seeded builds in the background, for the running system.

The run gets a private copy of the system image, which this module's process keeps changing. It
builds from a copy of the kit, so that an edit can't put other code into a running system.
"""

import argparse
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from riffle.building.kit import copy_kit
from riffle.errors import RiffleError, run_main
from riffle.host import dying_with_parent, find_tool, run_quietly
from riffle.images.live import LiveImage
from riffle.paths import IMAGES, ROOT

SEED_BITS = 63
NICENESS = 10


@contextmanager
def feeding(pause: float) -> Iterator[Path]:
    """Yield the image to boot from, which is fed until the block ends."""
    with tempfile.TemporaryFile() as file:
        LiveImage.create(file.fileno(), (IMAGES / "system.img").read_bytes())
        with subprocess.Popen(
            [sys.executable, "-m", __name__, str(file.fileno()), str(pause)],
            cwd=ROOT / "tools" / "python",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[file.fileno()],
            start_new_session=True,
            preexec_fn=dying_with_parent(signal.SIGTERM),
        ) as feeder:
            try:
                yield Path(f"/proc/{os.getpid()}/fd/{file.fileno()}")
            finally:
                feeder.terminate()


def generate(kit: Path, tree: Path, seed: int, names: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Yield a build of each component in turn. `kit` is a copy that riffle.building.kit made."""
    cmake = find_tool("cmake", "cmake")
    project = kit / "tools" / "generator"
    run_quietly(cmake, "-GNinja", "-S", project, "-B", tree, f"-DRIFFLE_SEED={seed}")
    for name in names:
        run_quietly(cmake, "--build", tree, "-j1", "--target", name)
        yield name, (tree / "pool" / name / "0.build").read_bytes()


def _feed(image: LiveImage, pause: float, scratch: Path) -> NoReturn:
    """Go round the components, with a new seed for each round. The kernel never moves."""
    kit, tree = scratch / "kit", scratch / "tree"
    copy_kit(kit)
    while True:
        for name, build in generate(kit, tree, secrets.randbits(SEED_BITS), image.components()):
            image.add_build(name, build)
            time.sleep(pause)


def _stop(_number: int, _frame: object) -> NoReturn:
    """End the build too, which is in this process's group."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.killpg(0, signal.SIGTERM)
    sys.exit(0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("descriptor", type=int)
    parser.add_argument("pause", type=float)
    arguments = parser.parse_args()
    os.nice(NICENESS)
    signal.signal(signal.SIGTERM, _stop)
    with tempfile.TemporaryDirectory(prefix="riffle-feed-", ignore_cleanup_errors=True) as scratch:
        try:
            _feed(LiveImage(arguments.descriptor), arguments.pause, Path(scratch))
        except RiffleError as error:
            raise RiffleError(f"--feed: {error}; the guest keeps the builds that it has") from None


if __name__ == "__main__":
    run_main(main)

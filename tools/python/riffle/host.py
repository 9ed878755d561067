"""The host's programs: installing their Debian packages, finding them and running them."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from riffle.errors import RiffleError, say
from riffle.finding import find_tool as find_tool
from riffle.paths import CACHE, INSTALLED, ROOT, locked

PACKAGE_LIST = ROOT / "tools" / "packages.txt"
PR_SET_PDEATHSIG = 1


def listed_packages(group: str) -> list[str]:
    """Return the packages of one group in tools/packages.txt."""
    group = "installed" if INSTALLED and group == "build" else group
    lines = (line.partition("#")[0].split() for line in PACKAGE_LIST.read_text().splitlines())
    return [package for words in lines if words[:1] == [f"{group}:"] for package in words[1:]]


def missing_packages(packages: Iterable[str]) -> list[str]:
    """Return those that dpkg doesn't have. Without dpkg, the user supplies the programs."""
    wanted = list(packages)
    if not shutil.which("dpkg-query"):
        return []
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *wanted]
    lines = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    return [package for package in wanted if f"{package} installed" not in lines]


def install_packages(packages: Iterable[str]) -> None:
    """Install whichever of these Debian packages are missing."""
    missing = missing_packages(packages)
    if not missing:
        return
    names = " ".join(missing)
    advice = f"as root, run `apt-get update && apt-get install {names}`"
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if as_root and not shutil.which("sudo"):
        raise RiffleError(f"some packages are missing: {advice}")
    say(f"installing {names}{' with sudo' if as_root else ''}")
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet", "--yes"]
    with locked(CACHE / "packages.lock", "installing packages"):
        # An unrelated repository may fail to update, so only the installation's status counts.
        for action in (["update"], ["install", "--no-install-recommends", *missing]):
            status = subprocess.call([*apt, *action], stdin=subprocess.DEVNULL, stdout=sys.stderr)
    if status != 0:
        raise RiffleError(f"could not install the missing packages: {advice}")


def run_quietly(*command: str | Path, environment: Mapping[str, str] | None = None) -> str:
    """Run a command and return all that it printed, which is shown only if it fails."""
    result = subprocess.run(
        command,
        env={**os.environ, **(environment or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    if result.returncode != 0:
        sys.stderr.write(result.stdout)
        raise RiffleError(f"{Path(command[0]).name} failed with status {result.returncode}")
    return result.stdout


def dying_with_parent(number: signal.Signals) -> Callable[[], None]:
    """Return a `preexec_fn` whose child gets this signal when we end, even by SIGKILL."""
    parent = os.getpid()
    prctl = ctypes.CDLL(None).prctl

    def arrange() -> None:
        prctl(PR_SET_PDEATHSIG, int(number))
        if os.getppid() != parent:
            os._exit(1)

    return arrange

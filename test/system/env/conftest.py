"""One `riffle env` for many tests, which start programs with its variables."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.guest import BOOT_DEFAULTS, MODEL, TIMEOUT_SECONDS, Result
from harness.processes import RIFFLE
from riffle.paths import BUILD

SOURCE = Path(__file__).with_name("do_calls.c")


@dataclass
class Place:
    folder: Path
    variables: dict[str, str]

    def start(self, *words, **options):
        """Start do_calls. Its report is the process's `stderr`."""
        command = ["sh", "-c", 'exec "$CALLS" "$@" 9>&2', "sh", *map(str, words)]
        options = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen(command, cwd=self.folder, env=self.variables, bufsize=0, **options)

    def run(self, script):
        """Run a script, in which `calls` is do_calls, and reports on the script's output."""
        process = subprocess.run(
            ["sh", "-c", f'exec 9>&1; calls() {{ "$CALLS" "$@"; }}\n{script}'],
            cwd=self.folder,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        return Result(process.returncode, process.stdout, process.stderr)

    def check(self, script):
        result = self.run(script)
        assert result.status == 0, result
        return result.output


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """The components move all the time, so whatever is in flight must move with them."""
    folder = tmp_path_factory.mktemp("env").resolve()
    prefix = tmp_path_factory.mktemp("prefix").resolve()
    program = shutil.copy(BUILD / "programs" / "do_calls", folder)
    boot = dict(it.split("=", 1) for it in ("rerand=100ms", *BOOT_DEFAULTS))
    options = [f"--machine={MODEL}", f"--prefix={prefix}"]
    options += [f"--boot={key}={value}" for key, value in boot.items()]
    command = [RIFFLE, "env", *options, "sh", "-c", r"env -0; printf '\0'; exec cat >/dev/null"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, **pipes) as process:
        try:
            listing = _read_listing(process.stdout)
            variables = dict(it.split("=", 1) for it in listing.split("\0") if it)
            yield Place(folder, {**variables, "CALLS": program, "PREFIX_FOLDER": str(prefix)})
            process.stdin.close()
            assert process.wait(TIMEOUT_SECONDS) == 0
        finally:
            process.kill()


def _read_listing(output):
    listing = b""
    while not listing.endswith(b"\0\0"):
        part = output.read1()
        assert part, "riffle env has ended"
        listing += part
    return os.fsdecode(listing)


@pytest.fixture
def under_env(environment, tmp_path):
    """A new folder inside the shared one."""
    folder = environment.folder / tmp_path.name
    folder.mkdir()
    return Place(folder, environment.variables)


@pytest.fixture(scope="session")
def host_program(tmp_path_factory):
    program = tmp_path_factory.mktemp("host") / "do_calls"
    subprocess.run(["clang-19", "-w", "-D_GNU_SOURCE", SOURCE, "-o", program], check=True)
    return program


@pytest.fixture(params=["host", "guest"])
def either(request, tmp_path, host_program):
    """A test that takes this runs twice, so that Linux vouches for what it expects."""
    if request.param == "guest":
        return request.getfixturevalue("under_env")
    return Place(tmp_path, {**os.environ, "CALLS": str(host_program)})

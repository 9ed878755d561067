"""Builds this folder's programs with --asr, as a user would."""

import subprocess
from functools import cache
from pathlib import Path

import pytest

from harness.processes import RIFFLE
from riffle.paths import ROOT

BUILD_SECONDS = 900  # the first C++ program builds the library


@pytest.fixture(scope="session")
def movable(tmp_path_factory):
    """movable("moved.c", "-O0"): the program's path. Each is made once."""

    @cache
    def build(source, *options):
        output = tmp_path_factory.mktemp("moving") / Path(source).stem
        words = ["cc", "--asr", "-O2", "-g", "-w", "-D_GNU_SOURCE", f"-I{ROOT}", *options, source]
        result = subprocess.run(
            [RIFFLE, *words, "-o", output],
            cwd=Path(__file__).parent,
            capture_output=True,
            text=True,
            timeout=BUILD_SECONDS,
            check=False,
        )
        assert result.returncode == 0, result.stderr
        return output

    return build

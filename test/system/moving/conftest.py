"""Builds this folder's programs with --asr, as a user would."""

from functools import cache
from pathlib import Path

import pytest

from harness.compiling import compiled
from riffle.paths import ROOT


@pytest.fixture(scope="session")
def movable(tmp_path_factory):
    """movable("moved.c", "-O0"): the program's path. Each is made once."""

    @cache
    def build(source, *options):
        folder = tmp_path_factory.mktemp("moving")
        return compiled(
            Path(__file__).parent,
            source,
            folder,
            "--asr",
            "-O2",
            "-g",
            "-w",
            "-D_GNU_SOURCE",
            f"-I{ROOT}",
            *options,
        )

    return build

"""Builds the C++ programs of this folder, as a user would."""

import subprocess
from functools import cache
from pathlib import Path

import pytest

from harness.processes import RIFFLE
from riffle.cc.late_libraries import cxx_folder
from riffle.paths import ROOT

BUILD_SECONDS = 900


@pytest.fixture(scope="session", autouse=True)
def library():
    """Its first use builds it, which no test should wait for or hear of."""
    return Path(cxx_folder())


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """built("language.cpp", "--asr"): the output's path. Each is made once."""

    @cache
    def build(*words, command="c++"):
        output = tmp_path_factory.mktemp("cxx") / ("object.o" if "-c" in words else "program")
        result = subprocess.run(
            [RIFFLE, command, f"-I{ROOT}", *words, "-o", output],
            cwd=Path(__file__).parent,
            capture_output=True,
            text=True,
            timeout=BUILD_SECONDS,
            check=False,
        )
        assert (result.returncode, result.stderr) == (0, ""), result.stderr
        return output

    return build

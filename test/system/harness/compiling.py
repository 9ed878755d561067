"""Builds a test's program with `riffle cc`, as a user would."""

import subprocess
from pathlib import Path

from harness.processes import RIFFLE

BUILD_SECONDS = 900  # the first C++ program builds the library


def compiled(home: Path, source: str, folder: Path, *options: str) -> Path:
    """Compile in `home`, and return the program, which is put in `folder`."""
    output = folder / Path(source).stem
    result = subprocess.run(
        [RIFFLE, "cc", *options, source, "-o", output],
        cwd=home,
        capture_output=True,
        text=True,
        timeout=BUILD_SECONDS,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    return output

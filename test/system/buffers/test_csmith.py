"""Random programs raise no false alarm. docs/buffers.md has the long run."""

import os
import subprocess

from harness.processes import RIFFLE

COUNT = int(os.environ.get("RIFFLE_CSMITH_COUNT", "6"))
LEVELS = ("-O0", "-O1", "-O2", "-O3", "-Os", "-O2 -mavx2")
SOURCE = ("-w", "-I/usr/include/csmith", "program.c")
# A program need not end. One that takes longer than this on the host is passed over.
HOST_SECONDS = 0.3


def on_host(folder, seed):
    """Return what the program prints, or None if it takes long."""
    for command in (
        ["csmith", "--seed", str(seed), "--no-argc", "--max-funcs", "5", "--output", "program.c"],
        ["clang-19", *SOURCE, "-o", "ordinary"],
    ):
        subprocess.run(command, cwd=folder, check=True)
    try:
        return subprocess.check_output([folder / "ordinary"], timeout=HOST_SECONDS, text=True)
    except subprocess.TimeoutExpired:
        return None


def test_random_programs_print_what_they_do_on_the_host(checked, tmp_path):
    seed = compared = 0
    while compared < COUNT:
        seed += 1
        if (expected := on_host(tmp_path, seed)) is None:
            continue
        level = LEVELS[compared % len(LEVELS)].split()
        subprocess.run([RIFFLE, "cc", *level, *SOURCE, "-o", "bounded"], cwd=tmp_path, check=True)
        checked.put(tmp_path / "bounded", "bounded")
        result = checked.run("./bounded")
        assert (result.status, result.output) == (0, expected), (seed, level, result)
        compared += 1

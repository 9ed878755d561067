"""Builds Lua, bzip2 and SQLite in other ways than the root image's, for tests and benchmarks."""

from pathlib import Path

from riffle.host import run_quietly
from riffle.paths import BUILD, ROOT

# What the scan can't see. SQLite's pager clears the first bytes of a MemPage without knowing its
# type, and Lua finds the start of an LX by subtracting from the address of its second member.
PINS = {"lua": ("LX",), "bzip2": (), "sqlite": ("MemPage",)}


def randomizing_options(port: str, seed: int) -> list[str]:
    return [f"--asr={seed}", "--asr-structs", *(f"--asr-pin={tag}" for tag in PINS[port])]


def build_port(port: str, output: Path, *options: str) -> Path:
    source = BUILD / "third-party" / port / "source"
    own_options = (source / "options").read_text().split()
    arguments = ["-w", "-fno-strict-aliasing", *own_options, *options, *sorted(source.glob("*.c"))]
    run_quietly(ROOT / "tools" / "riffle", "cc", *map(str, arguments), "-o", output)
    return output

"""Adds functions and lines to the backtraces that guest programs print.

A frame is a line such as `    #0 (8c1f0a9d33e2b7f4+0x1a2b)`: a build ID, and an address in that
file. What we know is inserted before the line's end. No other byte is changed, or held back.
"""

import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from riffle.elf import build_id
from riffle.host import find_tool
from riffle.paths import BUILD

FRAME = re.compile(rb"^    #\d+ \(([0-9a-f]+)\+(0x[0-9a-f]+)\)(?=\r|\n)", re.MULTILINE)
LONGEST_FRAME = 120


def _files(places: Sequence[Path]) -> Iterator[Path]:
    for place in places:
        yield from filter(Path.is_file, place.rglob("*") if place.is_dir() else [place])


def locations(program: Path, address: str) -> list[str]:
    """Return the function at an address, then those that it was inlined into."""
    symbolizer = find_tool("llvm-symbolizer-19", "llvm-19")
    command = [symbolizer, "--output-style=JSON", "--relativenames", f"--obj={program}", address]
    answer = subprocess.run(command, capture_output=True, check=False).stdout
    symbols = json.loads(answer or "[{}]")[0].get("Symbol", [])
    return [
        symbol["FunctionName"] + (f" {symbol['FileName']}:{symbol['Line']}" * bool(symbol["Line"]))
        for symbol in symbols
        if symbol["FunctionName"]
    ]


class Annotator:
    """Filters one stream. It knows the system's own programs, and those under `places`."""

    def __init__(self, places: Sequence[Path] = (), newline: bytes = b"\n") -> None:
        self._places = [BUILD / "programs", BUILD / "third-party", *places]
        self._newline = newline
        self._line_so_far = b""

    @cached_property
    def _programs(self) -> dict[str | None, Path]:
        """Of two copies, the larger is the one that has not been stripped."""
        files = sorted(_files(self._places), key=lambda path: path.stat().st_size)
        return {build_id(path): path for path in files}

    def _explain(self, frame: re.Match[bytes]) -> bytes:
        program = self._programs.get(frame[1].decode())
        found = locations(program, frame[2].decode()) if program else []
        if not found:
            return b""
        return b" in " + (self._newline + b"        inlined in ").join(map(str.encode, found))

    def __call__(self, data: bytes) -> bytes:
        text = self._line_so_far + data
        passed = len(self._line_so_far)
        # Enough to finish a frame that the next data ends, and to tell that a long line is none.
        self._line_so_far = text[text.rfind(b"\n") + 1 :][:LONGEST_FRAME]
        pieces = []
        for frame in FRAME.finditer(text):
            if frame.end() >= passed:
                pieces += [text[passed : frame.end()], self._explain(frame)]
                passed = frame.end()
        return b"".join([*pieces, text[passed:]])

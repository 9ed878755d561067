"""The file of good runs that `riffle attest path` compares a run with."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from riffle.attest.engine import Region, Run, Segment
from riffle.attest.keys import read_versioned
from riffle.attest.program import Program
from riffle.errors import UsageError
from riffle.paths import replacing

FORMAT = "riffle path reference"
VERSION = 1


def _read_run(fields: Any) -> Run:
    segments = [Segment(**segment) for segment in fields["segments"]]
    for segment in segments:
        numbers = [*segment[1:-1], *(part for number, at in segment.edges for part in (number, at))]
        if not all(isinstance(number, int) and number >= 0 for number in numbers):
            raise ValueError
    return Run(**{**fields, "segments": segments})


@dataclass
class References:
    """One region of one program. An input may have several good runs."""

    region: Region
    runs: dict[str, list[Run]] = field(default_factory=dict)  # by the input's SHA-256

    def for_input(self, given: bytes) -> list[Run]:
        return self.runs.setdefault(hashlib.sha256(given).hexdigest(), [])

    @classmethod
    def read(cls, path: Path, program: Program) -> "References":
        fields: Any = read_versioned(path, FORMAT, VERSION)
        if fields.get("program_sha256") != program.sha256:
            raise UsageError(f"{path}: it was recorded from another program than {program.path}")
        try:
            return cls(
                Region(program, fields["region"], tuple(fields["library"])),
                {key: [_read_run(run) for run in runs] for key, runs in fields["runs"].items()},
            )
        except (AttributeError, KeyError, TypeError, ValueError):
            raise UsageError(f"{path}: it is damaged; record it again") from None

    def write(self, path: Path) -> None:
        runs = {
            key: [
                {**run._asdict(), "segments": [s._asdict() for s in run.segments]} for run in runs
            ]
            for key, runs in self.runs.items()
        }
        fields = {
            "format": FORMAT,
            "version": VERSION,
            "program_sha256": self.region.program.sha256,
            "region": self.region.function,
            "library": self.region.library,
            "runs": runs,
        }
        with replacing(path) as draft:
            draft.write_text(json.dumps(fields) + "\n")

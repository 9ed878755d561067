"""Writes and reads an archive in the format of interfaces/riffle/archive.h."""

import argparse
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from riffle.errors import RiffleError, UsageError, run_main
from riffle.paths import ROOT, replacing

MAGIC = b"RIFFLEAR"
ALIGNMENT = 512
_VERSION_HEADER = (ROOT / "interfaces" / "version.h").read_text()
VERSION = int(_VERSION_HEADER.partition("#define INTERFACE_VERSION")[2].split()[0])
NAME_BYTES = 24
MOST_COMPONENT_BYTES = 4 << 20  # RM_ARCHIVE_BYTES
HEADER = struct.Struct("<8sII")
ENTRY = struct.Struct(f"<{NAME_BYTES}sI4xQII")


class Kind(IntEnum):
    MANIFEST = 1
    BUILD = 2


@dataclass(frozen=True)
class Member:
    name: str
    kind: Kind
    contents: bytes


def _padding(size: int) -> bytes:
    return bytes(-size % ALIGNMENT)


def pack(members: Sequence[Member]) -> bytes:
    """Keep the members' order."""
    table_size = HEADER.size + ENTRY.size * len(members)
    table = bytearray(HEADER.pack(MAGIC, VERSION, len(members)))
    body = bytearray(_padding(table_size))
    for member in members:
        name = member.name.encode()
        if len(name) >= NAME_BYTES:
            raise RiffleError(f"the name {member.name} is too long: {NAME_BYTES - 1} bytes at most")
        offset = table_size + len(body)
        size = len(member.contents)
        table += ENTRY.pack(name, member.kind, offset, size, zlib.adler32(member.contents))
        body += member.contents + _padding(size)
    return bytes(table + body)


def members_of(path: Path) -> list[Member]:
    """Empty if the file is no archive at all."""
    archive = path.read_bytes()
    if len(archive) < HEADER.size or not archive.startswith(MAGIC):
        return []
    _, version, count = HEADER.unpack_from(archive)
    if version != VERSION:
        raise UsageError(f"{path}: it is not built for this release: rebuild it")
    table = archive[HEADER.size :][: count * ENTRY.size]
    try:
        return [
            Member(name.rstrip(b"\0").decode(), Kind(kind), archive[offset : offset + size])
            for name, kind, offset, size, _ in ENTRY.iter_unpack(table)
        ]
    except (struct.error, ValueError):
        raise UsageError(f"{path}: it is cut short, or damaged") from None


def debug_archive_of(path: Path) -> Path:
    """Where a component's archive has a twin whose build keeps its debugging sections."""
    return Path(f"{path}.debug")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    for option in ("--manifest", "--build"):
        parser.add_argument(option, nargs=2, metavar=("NAME", "FILE"), action="append", default=[])
    arguments = parser.parse_args()
    members = [
        Member(name, kind, Path(file).read_bytes())
        for kind, files in ((Kind.MANIFEST, arguments.manifest), (Kind.BUILD, arguments.build))
        for name, file in files
    ]
    with replacing(arguments.output) as draft:
        draft.write_bytes(pack(members))


if __name__ == "__main__":
    run_main(main)

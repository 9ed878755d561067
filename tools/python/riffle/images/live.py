"""A system image whose builds can be replaced while rm reads it.

Each entry has two slots after the original contents, used in turn. A build is written to the idle
slot first and the entry last, so the bytes that an entry names never change under a reader. Should
rm catch an entry half written, the checksum fails and it takes another build.
"""

import os
import zlib
from typing import NamedTuple, Self

from riffle.errors import RiffleError
from riffle.images.archive import ENTRY, HEADER, MOST_BUILD_BYTES, Kind

SLOT_BYTES = MOST_BUILD_BYTES
SLOTS_AN_ENTRY = 2


class Entry(NamedTuple):
    name: bytes
    kind: int
    build: int
    offset: int
    size: int
    checksum: int

    @property
    def text_name(self) -> str:
        return self.name.rstrip(b"\0").decode()


class LiveImage:
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    @classmethod
    def create(cls, descriptor: int, archive: bytes) -> Self:
        """Fill an empty file. The slots are a hole until they are used."""
        os.pwrite(descriptor, archive, 0)
        image = cls(descriptor)
        os.ftruncate(descriptor, len(archive) + image._slots_bytes())
        return image

    def entries(self) -> list[Entry]:
        _, _, count = HEADER.unpack(os.pread(self.descriptor, HEADER.size, 0))
        table = os.pread(self.descriptor, count * ENTRY.size, HEADER.size)
        return [Entry(*fields) for fields in ENTRY.iter_unpack(table)]

    def components(self) -> list[str]:
        return [entry.text_name for entry in self.entries() if entry.kind == Kind.MANIFEST]

    def add_build(self, name: str, contents: bytes) -> Entry:
        """Replace the oldest build. rm prefers a number that is higher than any it has seen."""
        if len(contents) > SLOT_BYTES:
            raise RiffleError(f"the build of {name} is larger than rm accepts")
        builds = sorted(
            (entry.build, index, entry)
            for index, entry in enumerate(self.entries())
            if entry.kind == Kind.BUILD and entry.text_name == name
        )
        _, index, oldest = builds[0]
        first_slot = os.fstat(self.descriptor).st_size - self._slots_bytes()
        offset = first_slot + index * SLOTS_AN_ENTRY * SLOT_BYTES
        if offset == oldest.offset:
            offset += SLOT_BYTES
        number = builds[-1][0] + 1
        entry = Entry(
            oldest.name, Kind.BUILD, number, offset, len(contents), zlib.adler32(contents)
        )
        os.pwrite(self.descriptor, contents, offset)
        os.pwrite(self.descriptor, ENTRY.pack(*entry), HEADER.size + index * ENTRY.size)
        return entry

    def _slots_bytes(self) -> int:
        return len(self.entries()) * SLOTS_AN_ENTRY * SLOT_BYTES

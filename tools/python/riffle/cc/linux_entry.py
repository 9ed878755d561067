"""Lets Linux start an --asr program, far enough to reach `riffle env` or to say what it is.

Linux refuses a relocatable file. So the file is called an executable, and gets one segment: the
code of libc/start/on_linux.S, which needs no relocation. Its flags tell Riffle what it really is.
"""

import struct
from pathlib import Path

from riffle.cc.link_inputs import section_extent
from riffle.elf import PLACED_PROGRAM_FLAGS

SECTION = b".text.__on_linux\0"
# Of the file's header: the type; the entry, and the segments' table; the flags; that table's shape.
TYPE, ENTRY, FLAGS, TABLE_SHAPE = (16, "<H"), (24, "<QQ"), (48, "<I"), (54, "<HH")
SEGMENT = struct.Struct("<IIQQQQQQ")
ET_EXEC = 2
PT_LOAD = 1
READ_AND_EXECUTE = 5
BASE = 0x400000
PAGE_BYTES = 0x1000
TABLE_ALIGNMENT = 8


def add_linux_entry(program: Path) -> None:
    """A program with a start-up of its own stays as it is."""
    file = bytearray(program.read_bytes())
    if not (extent := section_extent(bytes(file), SECTION)):
        return
    start, size = extent.start, extent.stop - extent.start
    address = BASE + start
    file += bytes(-len(file) % TABLE_ALIGNMENT)
    for (offset, form), values in (
        (TYPE, [ET_EXEC]),
        (ENTRY, [address, len(file)]),
        (FLAGS, [PLACED_PROGRAM_FLAGS]),
        (TABLE_SHAPE, [SEGMENT.size, 1]),
    ):
        struct.pack_into(form, file, offset, *values)
    file += SEGMENT.pack(PT_LOAD, READ_AND_EXECUTE, start, address, address, size, size, PAGE_BYTES)
    program.write_bytes(file)

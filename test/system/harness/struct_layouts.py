"""The layouts of a build's structs, as its debugging information gives them."""

import re
from pathlib import Path

from riffle.host import run_quietly

ENTRY = re.compile(r"^0x(\w+):( +)DW_TAG_(\w+)\n((?:.+\n)*)", re.MULTILINE)
NAME = re.compile(r'DW_AT_name\s+\("(\w+)"\)')
TYPE = re.compile(r"DW_AT_type\s+\(0x(\w+)")
PLACE = re.compile(r"DW_AT_(?:data_member_location|data_bit_offset|bit_offset)\s+\((\w+)\)")
# What holds its type by value.
WRAPPERS = ("typedef", "const_type", "volatile_type", "array_type")


def struct_layouts(debug_file: Path) -> dict[str, frozenset]:
    """By tag. A layout is each member's offset, with the layout of a struct that the member is."""
    wrapped, members, tags = {}, {}, {}
    open_entries = {}
    for number, indent, kind, text in ENTRY.findall(run_quietly("llvm-dwarfdump-19", debug_file)):
        entry = open_entries[len(indent)] = int(number, 16)
        inner = TYPE.search(text)
        if kind in WRAPPERS and inner:
            wrapped[entry] = int(inner[1], 16)
        elif kind == "member":
            member = (tuple(PLACE.findall(text)), int(inner[1], 16))
            members.setdefault(open_entries[len(indent) - 2], []).append(member)
        elif kind == "structure_type" and (name := NAME.search(text)):
            tags[entry] = name[1]

    def layout(entry):
        while entry in wrapped:
            entry = wrapped[entry]
        return tuple((place, layout(inner)) for place, inner in members.get(entry, ()))

    found = {}
    for entry in tags.keys() & members.keys():
        found.setdefault(tags[entry], set()).add(layout(entry))
    return {tag: frozenset(layouts) for tag, layouts in found.items()}

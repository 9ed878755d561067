"""`riffle requests`: prints the tables of a header, or the system's, as a page of Markdown."""

import argparse

from riffle.building.build import build
from riffle.errors import UsageError
from riffle.requests.page import protocol_section, system_page
from riffle.requests.tables import protocols_of


def main(arguments: argparse.Namespace) -> int:
    header = arguments.header
    if header is not None and not header.is_file():
        raise UsageError(f"{header} is not a file")
    build("sysroot")
    if header is None:
        print(system_page(), end="")
        return 0
    protocols = protocols_of(header.absolute())
    if not protocols:
        raise UsageError(f"{header} has no DECLARE_PROTOCOL; see <riffle/protocol.h>")
    print("\n".join(map(protocol_section, protocols)), end="")
    return 0

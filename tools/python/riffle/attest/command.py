"""The command line of `riffle attest`."""

import argparse
import re
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from riffle import values
from riffle.attest import keys, memory, verify_memory, verify_path, wire
from riffle.errors import say
from riffle.parser import Parser

STATUSES = "The status is 0 if it is genuine, 1 if not, and 3 if the device is unreachable."
PORTS = range(1, 1 << 16)
PROCESS_IDS = range(1, 1 << 31)


def _address(text: str) -> tuple[str, int]:
    match = re.fullmatch(r"\[?([\w.:-]+?)\]?:([0-9]{1,5})", text, re.ASCII)
    if not match or int(match[2]) not in PORTS:
        raise argparse.ArgumentTypeError(f"'{text}' is not HOST:PORT, such as 127.0.0.1:7001")
    return match[1], int(match[2])


def _target(text: str) -> str | int:
    if not re.fullmatch(r"[0-9]+", text):
        return text
    if int(text) not in PROCESS_IDS:
        raise argparse.ArgumentTypeError(f"{text} is no process ID")
    return int(text)


def _page_address(text: str) -> int:
    if not re.fullmatch(r"0x[0-9a-fA-F]{1,9}000", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a page's address, such as 0x80000a000")
    return int(text, 16)


def _file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not a file")
    return Path(text)


def _hold(text: str) -> float:
    longest = wire.LONGEST_WAIT_SECONDS - wire.PATIENCE_SECONDS
    if values.seconds(text) > longest:
        raise argparse.ArgumentTypeError(f"{text} is more than {longest} seconds")
    return values.seconds(text)


def _describe_device(parser: Parser) -> None:
    add = parser.add_argument
    add("--connect", type=_address, metavar="HOST:PORT", required=True, help="the device")
    add("--key", type=_file, metavar="FILE", required=True, help="from `keygen` or `authorize`")
    add("--timeout", type=values.seconds, default=60, metavar="SECONDS", help="default 60")
    parser.epilog = STATUSES


def _describe_memory(parser: Parser) -> None:
    add = parser.add_argument
    add("name", type=_target, metavar="NAME", help="a component, or a process's ID")
    _describe_device(parser)
    modes = f"one of {', '.join(memory.MODES)}; default %(default)s"
    add("--lock", choices=memory.MODES, default="all-lock", metavar="MODE", help=modes)
    add("--hold", type=_hold, default=0, metavar="SECONDS", help="-ext: keep the lock this long")
    add("--on-write", choices=memory.REACTIONS, default="abort", help="detect: default abort")
    add("--release", choices=("all", "page"), default="all", help="detect: what a write releases")
    builds = "the genuine system image or .component; default this checkout's; repeatable"
    add("--builds", type=_file, metavar="FILE", action="append", default=[], help=builds)
    add("--program", type=_file, metavar="FILE", help="a process's code must be this program's")
    add("--expect", type=_file, metavar="FILE", help="or its memory must be this file's bytes")
    add("--at", type=_page_address, metavar="ADDRESS", help="at this address")
    add("--access", choices=verify_memory.ACCESSES, default="rw", help="and with this access")
    parser.set_defaults(action=verify_memory.verify)


def _describe_run(parser: Parser) -> None:
    add = parser.add_argument
    add("program", type=_file, metavar="PROGRAM", help="the genuine file, with its symbols")
    _describe_device(parser)
    add("--reference", type=values.new_file, metavar="FILE", required=True, help="the good runs")
    add("--input", metavar="FILE", help="the program's standard input; - for this command's")
    add("--name", help="what the device offers it as; default PROGRAM's own name")


def _describe_path(parser: Parser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    record, verify = (
        actions.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        for name, purpose in (
            ("record", "run a program on a device that you trust, and add its path to a reference"),
            ("verify", "run it again, and compare"),
        )
    )
    _describe_run(record)
    _describe_run(verify)
    add = record.add_argument
    add("--region", metavar="FUNCTION", required=True, help="follow this, and all that it calls")
    library = "record only that this was called; repeatable"
    add("--library", metavar="FUNCTION", action="append", default=[], help=library)
    record.set_defaults(action=verify_path.record)
    verify.set_defaults(action=verify_path.verify)


def _describe_keygen(parser: Parser) -> None:
    parser.add_argument("file", type=values.new_file, metavar="FILE")
    parser.epilog = "Boot with --attest-key FILE. For a verifier of paths, see `authorize`."


def _describe_authorize(parser: Parser) -> None:
    parser.add_argument("key", type=_file, metavar="KEY", help="the device's, from `keygen`")
    parser.add_argument("file", type=values.new_file, metavar="FILE")
    parser.epilog = "Whoever has FILE can run offered programs and verify their paths, and no more."


def main(words: Sequence[str]) -> int:
    parser = Parser(prog="riffle attest", description="Checks what a running Riffle executes.")
    parser.add_commands(
        "command",
        ("keygen", _describe_keygen, "make a device's keys"),
        ("authorize", _describe_authorize, "make the key of a verifier of paths"),
        ("memory", _describe_memory, "verify a component's code, or a process's memory"),
        ("path", _describe_path, "record or verify the path that a program executes"),
    )
    if words and words[0].startswith("-") and words[0] not in ("-h", "--help"):
        parser.error(f"{words[0]}: unknown argument")
    arguments = parser.parse_args(words)
    if arguments.command == "keygen":
        public = keys.generate(arguments.file)
        say(f"wrote {arguments.file}, which is secret, and {public}")
        return 0
    if arguments.command == "authorize":
        keys.authorize(keys.KeyFile(arguments.key), arguments.file)
        say(f"wrote {arguments.file}, which is secret")
        return 0
    with closing(wire.Link(arguments.connect, arguments.timeout)) as link:
        return int(arguments.action(arguments, link))

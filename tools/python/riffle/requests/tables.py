"""The tables of <riffle/protocol.h> and <riffle/calls.h>, as the preprocessor expands them."""

import ast
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from riffle.errors import RiffleError
from riffle.host import find_tool
from riffle.paths import BUILD, ROOT

INTERFACES = ROOT / "interfaces"
KERNEL_HEADER = INTERFACES / "riffle" / "calls.h"
MARK = "riffle_row"
# Each of these turns a row into a tuple that Python can read.
ROW_MACROS = f"""
#define REQUEST(N, n, who, in, out, a, b, text) {MARK} (#N, #who, #in, #out, #a, #b, text)
#define MESSAGE_CALL(N, name, rights, text) {MARK} (#N, #name, #rights, "int", "", text)
#define PLAIN_CALL(N, name, rights, type, all, text) {MARK} (#N, #name, #rights, #type, #all, text)
"""
COLUMN = re.compile(r"(\w+)\(([^()]*)\)")


@dataclass(frozen=True)
class Buffer:
    use: str  # READS, FILLS or CHANGES
    name: str
    position: int


@dataclass(frozen=True)
class Request:
    name: str
    askers: str
    payload: str | None  # the tag of a struct
    reply: str | None
    buffers: list[Buffer]
    description: str


@dataclass(frozen=True)
class Protocol:
    name: str
    header: Path
    requests: list[Request]


@dataclass(frozen=True)
class Argument:
    use: str  # VALUE, READS, FILLS or ADDRESS
    type: str
    name: str


@dataclass(frozen=True)
class KernelCall:
    constant: str
    name: str
    rights: str
    result: str
    arguments: list[Argument] | None  # None: it carries a message
    description: str


def system_headers() -> list[Path]:
    return sorted((INTERFACES / "protocols").glob("*.h"))


def run_clang(header: Path, source: str, *options: str) -> str:
    """Return what clang prints for `source`, which comes after the header."""
    command = [find_tool("clang-19", "clang-19"), "--target=x86_64-unknown-elf", "-nostdlibinc"]
    command += [f"-I{INTERFACES}", f"-I{ROOT}", f"-idirafter{BUILD / 'sysroot' / 'include'}"]
    command += ["-include", str(header), *options, "-xc", "-"]
    result = subprocess.run(
        command, input=source, stdout=subprocess.PIPE, text=True, errors="replace", check=False
    )
    if result.returncode != 0:
        raise RiffleError(f"{header} doesn't compile")
    return result.stdout


def _rows(header: Path, tables: str) -> list[tuple[str, ...]]:
    text = run_clang(header, ROW_MACROS + tables, "-E", "-P")
    return [ast.literal_eval(row.strip()) for row in text.split(f"{MARK} ")[1:]]


def _tag(column: str) -> str | None:
    return match[2] if (match := COLUMN.fullmatch(column)) else None


def _request(row: tuple[str, ...]) -> Request:
    name, askers, takes, gives, first, second, description = row
    buffers = [
        Buffer(use, what, index)
        for index, column in enumerate((first, second))
        for use, what in COLUMN.findall(column)
    ]
    return Request(name, askers, _tag(takes), _tag(gives), buffers, description)


def protocols_of(header: Path) -> list[Protocol]:
    """Those that the header itself declares."""
    text = header.read_text(encoding="utf-8-sig", errors="replace")
    return [
        Protocol(
            name, header, [_request(row) for row in _rows(header, f"{name}_REQUESTS(REQUEST)")]
        )
        for name in re.findall(r"^\s*DECLARE_PROTOCOL(?:_FROM)?\s*\(\s*(\w+)", text, re.MULTILINE)
    ]


def _kernel_call(row: tuple[str, ...]) -> KernelCall:
    constant, name, rights, result, listed, description = row
    arguments = [Argument(use, *text.split(", ")) for use, text in COLUMN.findall(listed)]
    return KernelCall(constant, name, rights, result, arguments if listed else None, description)


def kernel_calls() -> list[KernelCall]:
    tables = "KERNEL_MESSAGE_CALLS(MESSAGE_CALL) KERNEL_CALLS(PLAIN_CALL)"
    return [_kernel_call(row) for row in _rows(KERNEL_HEADER, tables)]

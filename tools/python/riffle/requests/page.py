"""Tables of requests as Markdown. As a program, keeps docs/requests.md up to date."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from riffle.errors import run_main
from riffle.paths import ROOT, replacing
from riffle.requests.tables import (
    Argument,
    KernelCall,
    Protocol,
    Request,
    kernel_calls,
    protocols_of,
    system_headers,
)

PAGE = ROOT / "docs" / "requests.md"
OPENING = """\
# Requests

Everything that a process can ask of the kernel and of the system's components. The build writes
this page from the tables in `interfaces/`, so edit those. [components.md](components.md#protocols)
shows how to use a table, and how to write one.

A result is zero unless stated, or a negated error. A request from somebody who may not ask gets
-EPERM. The payloads are structs in the protocol's header. Numbers and layouts change between
releases.
"""
KINDS_OF_ASKER = {"FROM_ANYONE": "anyone", "FROM_PROGRAMS": "programs", "FROM_ROOT": "root"}
# Markdown gives these a meaning, outside code.
SPECIAL = re.compile(r"`[^`]*`|([\\<>&*\[\]`])")


def _text(text: str) -> str:
    plain = SPECIAL.sub(lambda it: f"\\{it[1]}" if it[1] else it[0], " ".join(text.split()))
    return plain.replace("|", "\\|")


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (heads, *rows)]
    lines.insert(1, "|---" * len(heads) + "|")
    return "\n".join(lines) + "\n"


def _code(text: str | None) -> str:
    return f"`{text}`" if text else ""


def _askers(column: str) -> str:
    def name(component: re.Match[str]) -> str:
        return "its client" if component[1] == "CLIENT" else _code(component[1].lower())

    text = re.sub(r"FROM\((\w+)\)", name, column)
    text = re.sub(r"FROM_\w+", lambda it: KINDS_OF_ASKER.get(it[0], it[0]), text)
    return re.sub(r"\s*\|\s*", ", ", re.sub(r"SENT\((.*?)\)", r"sent by \1", text))


def _request_row(request: Request) -> list[str]:
    buffers = ", ".join(f"{it.use.lower()} `{it.name}`" for it in request.buffers)
    who = _askers(request.askers)
    types = (_code(request.payload), _code(request.reply))
    return [_code(request.name), who, *types, buffers, _text(request.description)]


def _opening_comment(header: Path) -> str:
    text = header.read_text(encoding="utf-8-sig", errors="replace")
    comment = re.match(r"\s*/\*(.*?)\*/", text, re.DOTALL)
    return _text(re.sub(r"(?m)^\s*\*", "", comment[1])) if comment else ""


def protocol_section(protocol: Protocol) -> str:
    heads = ("Request", "Who may ask", "Payload", "Reply", "Buffers", "Description")
    title = f"## {protocol.name.lower()}\n\nIn `{protocol.header.name}`."
    table = _table(heads, map(_request_row, protocol.requests))
    return f"{title} {_opening_comment(protocol.header)}".rstrip() + f"\n\n{table}"


def _parameter(argument: Argument) -> str:
    qualifier = "const " if argument.use == "READS" else ""
    return f"{qualifier}{argument.type} {'' if argument.use == 'VALUE' else '*'}{argument.name}"


def _call_row(call: KernelCall) -> list[str]:
    listed = "..." if call.arguments is None else ", ".join(map(_parameter, call.arguments))
    rights = re.findall(r"RIGHT_(\w+)", call.rights)
    needs = " or ".join(map(str.lower, rights)) or "none"
    return [_code(f"{call.name}({listed})"), needs, _text(call.description)]


def system_page() -> str:
    kernel = _table(("Call", "Right", "Description"), map(_call_row, kernel_calls()))
    sections = [OPENING, f"## The kernel\n\nIn `<riffle/calls.h>`.\n\n{kernel}"]
    sections += [protocol_section(it) for header in system_headers() for it in protocols_of(header)]
    return "\n".join(sections)


def main() -> None:
    page = system_page()
    if not PAGE.exists() or PAGE.read_text() != page:
        with replacing(PAGE) as draft:
            draft.write_text(page)


if __name__ == "__main__":
    run_main(main)

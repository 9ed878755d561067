"""Refuses an option that neither `riffle cc` nor clang knows, as any other command would.

Only clang has the list of its options, and asking costs a run of it. So the usual ones are let by,
and the others are remembered once clang has taken them.
"""

import os

from riffle import places
from riffle.cc.command_line import CommandLine
from riffle.errors import UsageError
from riffle.finding import find_tool

USUAL = {"-c", "-E", "-S", "-v", "-w", "-g", "-M", "-MM", "-MD", "-MMD", "-MF", "-MP", "-MQ", "-MT"}
USUAL_BEGINNINGS = ("-D", "-I", "-O", "-U", "-W", "-std=")
ACCEPTED = f"{places.CACHE}/clang-19-options"
MOST_REMEMBERED_BYTES = 1 << 16
REFUSAL = r"error: ((?:unknown|unsupported) (?:argument|option)\b.*)"


def _kind(word: str) -> bytes:
    """Options that differ only in a path or a number are accepted alike."""
    name, _, value = word.partition("=")
    return os.fsencode(f"{name}=/" if "/" in value or value.isdigit() else word)


def _accepted() -> set[bytes]:
    try:
        with open(ACCEPTED, "rb") as file:
            return set(file.read().split(b"\0"))
    except OSError:
        return set()


def _remember(kinds: set[bytes]) -> None:
    """A cache that can't be written costs only time."""
    import contextlib

    with contextlib.suppress(OSError), open(ACCEPTED, "ab") as file:
        if file.tell() > MOST_REMEMBERED_BYTES:
            file.truncate(0)
        file.write(b"".join(kind + b"\0" for kind in kinds))


def _ask_clang(options: list[str]) -> bool:
    """Return whether it has no complaint of another kind either."""
    import re
    import subprocess

    dry_run = [find_tool("clang-19", "clang-19"), "--target=x86_64-unknown-elf", "-###"]
    complaints = subprocess.run(
        [*dry_run, *options, "-fno-color-diagnostics", "-c", "-xc", os.devnull],
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    ).stderr
    if refusal := re.search(REFUSAL, complaints):
        raise UsageError(refusal[1])
    return "error: " not in complaints


def refuse_unknown_options(command: CommandLine) -> None:
    unusual = {
        _kind(word)
        for word in command.compiler_options
        if word.startswith("-") and word not in USUAL and not word.startswith(USUAL_BEGINNINGS)
    }
    new = unusual and unusual - _accepted()
    # What follows these is for another part of clang, and says nothing of the same word alone.
    is_plain = not any(word.startswith(("-X", "-mllvm")) for word in command.compiler_options)
    if new and _ask_clang(command.compiler_options) and is_plain:
        _remember(new)

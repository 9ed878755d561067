"""Refuses an option that neither `riffle cc` nor clang knows, as any other command would.

Only clang has the list of its options. Asking costs a run of it, so the usual ones are let by.
"""

import os
import re
import subprocess

from riffle.cc.command_line import CommandLine
from riffle.errors import UsageError
from riffle.host import find_tool

USUAL = re.compile(
    r"[^-].*|-[cESvw]|-g[0-3]?|-O[0-3sz]?|-[DIUW].*|-MM?D?|-M[FPQT]|-std=.*|-pipe|-pedantic"
    r"|-pthread|-f(no-)?(PI[CE]|pi[ce]|builtin|common|omit-frame-pointer|strict-aliasing|wrapv)"
)
REFUSAL = re.compile(r"error: ((?:unknown|unsupported) (?:argument|option)\b.*)")


def refuse_unknown_options(command: CommandLine) -> None:
    if all(USUAL.fullmatch(word) for word in command.compiler_options):
        return
    dry_run = [find_tool("clang-19", "clang-19"), "--target=x86_64-unknown-elf", "-###"]
    complaints = subprocess.run(
        [*dry_run, *command.compiler_options, "-fno-color-diagnostics", "-c", "-xc", os.devnull],
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    ).stderr
    if refusal := REFUSAL.search(complaints):
        raise UsageError(refusal[1])

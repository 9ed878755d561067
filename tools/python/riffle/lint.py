"""`riffle lint`: clang-format, clang-tidy, ruff and mypy, on every source or on those given."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from riffle.build import build
from riffle.errors import STATUS_FAILED, UsageError, say
from riffle.host import find_tool, install_packages, listed_packages, run_quietly
from riffle.paths import BUILD, ROOT
from riffle.virtualenv import python_with_tools

TYPED_PYTHON = ROOT / "tools" / "python"
# Inputs of lit tests: their line breaks and their faults are what is being tested.
LIT_TESTS = ROOT / "test" / "lit"
PLUGIN_OPTIONS = ("-fplugin", "-fpass-plugin")
OPTIONS_WITH_PLUGIN_VALUE = ("-mllvm", "-Xclang")
TIDY_CHATTER = re.compile(r"^\d+ warnings? generated\.\n", re.MULTILINE)


def _sources(paths: Sequence[Path]) -> list[Path]:
    for path in paths:
        if not path.resolve().is_relative_to(ROOT):
            raise UsageError(f"{path} is outside the checkout")
    git = [find_tool("git", "git"), "-C", str(ROOT), "ls-files", "-z", "--exclude-standard"]
    names = run_quietly(*git, "--cached", "--others", "--", *(path.resolve() for path in paths))
    files = {ROOT / name for name in names.split("\0")}
    return sorted(file for file in files if file.is_file() and not file.is_relative_to(LIT_TESTS))


def _passes(*command: str | Path) -> bool:
    """Run a linter, and print its findings in one piece, since several may run at once."""
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.stdout.write(TIDY_CHATTER.sub("", result.stdout + result.stderr))
        sys.stdout.flush()
    return result.returncode == 0


def _without_plugins(command: str) -> list[str]:
    """clang-tidy can't load the Riffle plugins, and doesn't need them."""
    words = iter(shlex.split(command))
    kept = []
    for word in words:
        if word in OPTIONS_WITH_PLUGIN_VALUE:
            next(words)
        elif not word.startswith(PLUGIN_OPTIONS):
            kept.append(word)
    return kept


def _tidy(files: Sequence[Path]) -> bool:
    """Check each file once, however many targets compile it, with the headers that it includes."""
    build("sysroot")
    entries = {
        entry["file"]: {**entry, "arguments": _without_plugins(entry.pop("command"))}
        for entry in reversed(json.loads((BUILD / "compile_commands.json").read_text()))
    }
    unbuilt = [str(file.relative_to(ROOT)) for file in files if str(file) not in entries]
    if unbuilt:
        say(f"clang-tidy skips what CMake doesn't compile: {' '.join(unbuilt)}")
    tidy = find_tool("clang-tidy-19", "clang-tidy-19")
    with (
        tempfile.TemporaryDirectory(prefix="riffle-lint-") as database,
        ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
    ):
        Path(database, "compile_commands.json").write_text(json.dumps(list(entries.values())))
        built = [file for file in files if str(file) in entries]
        verdicts = list(pool.map(lambda file: _passes(tidy, "-quiet", "-p", database, file), built))
    return all(verdicts)


def _check_c(files: Sequence[Path], *, fix: bool) -> dict[str, bool]:
    mode = ["-i"] if fix else ["--dry-run", "--Werror"]
    units = [file for file in files if file.suffix != ".h"]
    return {
        "clang-format": _passes(find_tool("clang-format-19", "clang-format-19"), *mode, *files),
        "clang-tidy": not units or _tidy(units),
    }


def _check_python(files: Sequence[Path], *, fix: bool) -> dict[str, bool]:
    tool = (python_with_tools(), "-m")
    typed = [file for file in files if file.is_relative_to(TYPED_PYTHON)]
    return {
        "ruff": _passes(*tool, "ruff", "check", *(["--fix"] if fix else []), *files),
        "ruff format": _passes(*tool, "ruff", "format", *([] if fix else ["--diff"]), *files),
        "mypy": not typed or _passes(*tool, "mypy", *typed),
    }


def main(arguments: argparse.Namespace) -> int:
    install_packages(listed_packages("lint"))
    files = _sources(arguments.paths)
    verdicts: dict[str, bool] = {}
    for suffixes, check in (((".py",), _check_python), ((".c", ".cpp", ".h"), _check_c)):
        if chosen := [file for file in files if file.suffix in suffixes]:
            verdicts |= check(chosen, fix=arguments.fix)
    failed = [linter for linter, passed in verdicts.items() if not passed]
    say(f"{', '.join(failed)} found problems" if failed else "no linter found a problem")
    return STATUS_FAILED if failed else 0

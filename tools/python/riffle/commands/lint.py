"""`riffle lint`: the layout's rule, clang-format, clang-tidy, ruff and mypy, on the sources."""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from riffle.building.build import build
from riffle.building.includes import includes_against_layout
from riffle.building.virtualenv import python_with_tools
from riffle.cc.command_line import CommandLine
from riffle.cc.toolchain import Toolchain
from riffle.errors import STATUS_FAILED, UsageError, say
from riffle.host import find_tool, install_packages, listed_packages
from riffle.paths import BUILD, ROOT

TYPED_PYTHON = ROOT / "tools" / "python"
# Inputs of lit tests: their line breaks and their faults are what is being tested.
LIT_TESTS = ROOT / "test" / "lit"
# CMake doesn't compile the files of these folders, so each borrows the flags of one that it does.
STAND_INS = {
    "docs/example-pass": "llvm-passes/randomize/Calls.cpp",
    "docs/example": "userland/mount/mount.c",
    "docs/pump": "userland/mount/mount.c",
    "libc/cxx": "libc/posix/abort.c",
    "tools/linux": "test/unit/loader/test_base.c",
}
# Nor does it compile C++ for the guest: `riffle c++` does.
GUEST_CXX = tuple(ROOT / it for it in ("libc/cxx", "test/system/cxx", "test/system/buffers"))
GUEST_CXX_OPTIONS = ("-std=c++23", f"-I{ROOT}", "-c")
PLUGIN_OPTIONS = ("-fplugin", "-fpass-plugin")
OPTIONS_WITH_PLUGIN_VALUE = ("-mllvm", "-Xclang")
TIDY_CHATTER = re.compile(r"^\d+ warnings? generated\.\n", re.MULTILINE)


def _sources(paths: Sequence[Path]) -> list[Path]:
    for path in paths:
        if not path.resolve().is_relative_to(ROOT):
            raise UsageError(f"{path} is outside the checkout")
    tops = [path.resolve() for path in paths] or [ROOT]
    folders = [top for top in ROOT.iterdir() if not top.name.startswith((".", "build"))]
    files = (file for folder in folders if folder != BUILD for file in folder.rglob("*"))
    return sorted(
        file
        for file in files
        if any(file.is_relative_to(top) for top in tops) and not file.is_relative_to(LIT_TESTS)
    )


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


def _compile_commands() -> dict[Path, list[str]]:
    """Return one command for each file, however many targets compile it."""
    build("sysroot")
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    return {Path(entry["file"]): _without_plugins(entry["command"]) for entry in reversed(entries)}


def _units(files: Sequence[Path], scratch: Path) -> dict[Path, Path]:
    """Map each translation unit to check to a source whose command suits it.

    A folder's C++ files for the host become one unit, since LLVM's headers take most of the time.
    """
    units = {}
    for file in sorted(files, key=lambda file: file.suffix != ".cpp"):
        unit = file
        if file.suffix == ".cpp" and file.parent not in GUEST_CXX:
            unit = scratch / f"{file.parent.name}.cpp"
            with unit.open("a") as text:
                text.write(f'#include "{file}" // NOLINT(bugprone-suspicious-include)\n')
        units[unit] = file
    return units


def _tidy(files: Sequence[Path]) -> bool:
    commands = _compile_commands()
    for file in files:
        if file.suffix == ".cpp" and file.parent in GUEST_CXX:
            compiler = Toolchain(CommandLine([])).compiler(is_cxx=True)
            commands[file] = [*compiler, *GUEST_CXX_OPTIONS, str(file)]
        elif stand_in := STAND_INS.get(str(file.parent.relative_to(ROOT))):
            words = commands[ROOT / stand_in]
            commands[file] = [str(file) if it == str(ROOT / stand_in) else it for it in words]
    unbuilt = [str(file.relative_to(ROOT)) for file in files if file not in commands]
    if unbuilt:
        say(f"clang-tidy skips what CMake doesn't compile: {' '.join(unbuilt)}")
    with (
        tempfile.TemporaryDirectory(prefix="riffle-lint-") as scratch,
        ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
    ):
        shutil.copy(ROOT / ".clang-tidy", scratch)
        units = _units([file for file in files if file in commands], Path(scratch))
        database = [
            {
                "directory": str(BUILD),
                "file": str(unit),
                "arguments": [str(unit) if word == str(file) else word for word in commands[file]],
            }
            for unit, file in units.items()
        ]
        Path(scratch, "compile_commands.json").write_text(json.dumps(database))
        tidy = (find_tool("clang-tidy-19", "clang-tidy-19"), "-quiet", "-p", scratch)
        return all(list(pool.map(lambda unit: _passes(*tidy, unit), units)))


def _check_c(files: Sequence[Path], *, fix: bool) -> dict[str, bool]:
    mode = ["-i"] if fix else ["--dry-run", "--Werror"]
    units = [file for file in files if file.suffix != ".h"]
    return {
        "clang-format": _passes(find_tool("clang-format-19", "clang-format-19"), *mode, *files),
        "clang-tidy": not units or _tidy(units),
    }


def _check_layout(files: Sequence[Path], *, fix: bool) -> dict[str, bool]:
    del fix  # only its author knows where a file belongs
    complaints = list(includes_against_layout(ROOT, files))
    for complaint in complaints:
        print(complaint, flush=True)
    return {"the layout's rule": not complaints}


def _check_python(files: Sequence[Path], *, fix: bool) -> dict[str, bool]:
    tool = (python_with_tools(), "-m")
    typed = [file for file in files if file.is_relative_to(TYPED_PYTHON)]
    return {
        "ruff format": _passes(*tool, "ruff", "format", *([] if fix else ["--diff"]), *files),
        "ruff": _passes(*tool, "ruff", "check", *(["--fix"] if fix else []), *files),
        "mypy": not typed or _passes(*tool, "mypy", *typed),
    }


def main(arguments: argparse.Namespace) -> int:
    install_packages(listed_packages("lint"))
    files = _sources(arguments.paths)
    verdicts: dict[str, bool] = {}
    for suffixes, check in (
        ((".c", ".cpp", ".h", ".S"), _check_layout),
        ((".py",), _check_python),
        ((".c", ".cpp", ".h"), _check_c),
    ):
        if chosen := [file for file in files if file.suffix in suffixes]:
            verdicts |= check(chosen, fix=arguments.fix)
    failed = [linter for linter, passed in verdicts.items() if not passed]
    say(f"{', '.join(failed)} found problems" if failed else "no linter found a problem")
    return STATUS_FAILED if failed else 0

"""Reads the optional ports' recipes: shell scripts whose first comments are `# KEY: VALUE`."""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path

from riffle.building.sources import Source
from riffle.errors import UsageError
from riffle.paths import ROOT

RECIPES = ROOT / "userland" / "ports" / "optional"
SETTING = re.compile(r"#\s*([a-z]+):\s*(.*)")
KEYS = ("source", "needs", "asr")


@dataclass(frozen=True)
class Port:
    name: str
    script: str
    files: Path  # a folder of more files for the guest, which needn't exist
    source: Source
    needs: tuple["Port", ...]  # libraries
    is_randomized: bool


def names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.sh"))


def _settings(path: Path, script: str) -> dict[str, list[str]]:
    settings = {}
    for number, line in enumerate(script.splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            break
        if found := SETTING.fullmatch(line.strip()):
            if found[1] not in KEYS or found[1] in settings:
                raise UsageError(f"{path}:{number}: expected {', '.join(KEYS)}, once each")
            settings[found[1]] = found[2].split()
    if len(settings.get("source", [])) != len(Source.__dataclass_fields__):
        raise UsageError(f"{path}: it must begin with `# source: PACKAGE FILE SHA256`")
    if settings.get("asr", ["no"]) not in (["yes"], ["no"]):
        raise UsageError(f"{path}: `# asr:` takes yes or no")
    return settings


def _recipe(name: str, beside: Path | None) -> Path:
    if name.endswith(".sh"):
        return (beside or Path()) / name
    if name not in names():
        raise UsageError(f"no port is named {name}: choose {', '.join(names())}, or a FILE.sh")
    return RECIPES / f"{name}.sh"


def find(name: str, needed_by: tuple[Path, ...] = ()) -> Port:
    """`name` is one of ours, or the path of a recipe."""
    path = _recipe(name, needed_by[-1].parent if needed_by else None).resolve()
    if path in needed_by:
        raise UsageError(f"{path} needs itself")
    try:
        script = path.read_text("utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: save it as UTF-8") from None
    settings = _settings(path, script)
    return Port(
        name=path.stem,
        script=script,
        files=path.with_suffix(""),
        source=Source(*settings["source"]),
        needs=tuple(find(it, (*needed_by, path)) for it in settings.get("needs", [])),
        is_randomized=settings.get("asr") == ["yes"],
    )


def from_argument(text: str) -> Port:
    try:
        return find(text)
    except UsageError as error:
        raise argparse.ArgumentTypeError(str(error)) from None

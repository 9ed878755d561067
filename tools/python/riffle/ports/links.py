"""Replaces each program that a port has installed by what it takes to link it again.

`riffle cc` has left a record of each link. A program is matched to its record by its build ID,
which neither a new name nor `strip` changes. userland/ports/optional/steps/ uses the result:

    links/inputs/     the objects and archives, each once
    links/N.words     one program's link line, as a response file
    links/N.path      where it goes in the root
"""

import argparse
import os
import shlex
import shutil
from pathlib import Path

from riffle.building.sources import file_sha256
from riffle.cc.link_inputs import file_named, joined_options
from riffle.elf import Elf, build_id, is_elf
from riffle.errors import RiffleError, run_main
from riffle.paths import LIBC

LinkLine = tuple[Path, list[str]]  # where it ran, and its words


def _recorded(records: Path) -> dict[str | None, LinkLine]:
    lines = {}
    for record in sorted(records.glob("*/link"), key=lambda path: path.stat().st_mtime_ns):
        folder, output, *words = os.fsdecode(record.read_bytes()).split("\0")
        lines[Path(folder, output)] = (Path(folder), words)
    return {build_id(output): line for output, line in lines.items() if output.is_file()}


def _kept(line: LinkLine, links: Path) -> list[str]:
    """Copy the line's files, and return it in the words of `riffle cc`."""
    folder, words = line[0], joined_options(line[1])
    searched = [Path(word[2:]) for word in words if word.startswith("-L")]
    kept = []
    os.chdir(folder)
    for word in words:
        file = file_named(word, searched)
        if file and file.parent != LIBC.parent:
            kept.append(f"inputs/{file_sha256(file)[:16]}-{file.name}")
            shutil.copyfile(file, links / kept[-1])
        elif not word.startswith("-L"):
            kept += [word] if word.startswith("-l") else ["-Xlinker", word]
    return kept


def _is_program(path: Path) -> bool:
    if path.is_symlink() or not path.is_file() or not is_elf(path):
        return False
    return Elf(path.read_bytes()).type in ("ET_EXEC", "ET_DYN")


def replace_programs(records: Path, root: Path, links: Path) -> None:
    (links / "inputs").mkdir(parents=True)
    lines = _recorded(records)
    first_names: dict[str | None, Path] = {}
    for number, program in enumerate(sorted(filter(_is_program, root.rglob("*")))):
        identity = build_id(program)
        if identity is None or identity not in lines:
            raise RiffleError(f"/{program.relative_to(root)} was not linked by `riffle cc`")
        program.unlink()
        if first_names.setdefault(identity, program) != program:
            program.symlink_to(os.path.relpath(first_names[identity], program.parent))
            continue
        (links / f"{number}.words").write_text(shlex.join(_kept(lines[identity], links)))
        (links / f"{number}.path").write_text(str(program.relative_to(root)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("records", "root", "links"):
        parser.add_argument(name, type=lambda text: Path(text).absolute())
    arguments = parser.parse_args()
    replace_programs(arguments.records, arguments.root, arguments.links)


if __name__ == "__main__":
    run_main(main)

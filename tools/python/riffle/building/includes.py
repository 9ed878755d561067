"""The layout's rule: includes run one way. docs/architecture.md has it as a table."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

# A folder may include from itself, and from the layers before its own.
LAYERS = (
    ("interfaces",),
    ("lib",),
    ("kernel",),
    ("libc",),
    ("runtime",),
    ("servers", "drivers", "userland"),
    ("llvm-passes", "tools", "bench", "docs"),
    ("test",),
)
RANKS = {folder: rank for rank, layer in enumerate(LAYERS) for folder in layer}
# Each folder in these is a program apart, but for what its family shares.
FAMILIES = {"servers": None, "drivers": "virtio", "userland": "common"}
SEARCHED = ("interfaces", "lib/include", "libc/include", "runtime/include", ".")
# These name components or users, of which the kernel knows nothing.
POLICY = re.compile(r"interfaces/protocols/.*|.*/riffle/(endpoints|ipc|protocol|users)\.h")
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def _objection(includer: Path, included: Path) -> str | None:
    own, other = includer.parts[0], included.parts[0]
    if own not in RANKS or other not in RANKS:
        return "that is in no folder of the layout"
    if own == other:
        is_shared = own not in FAMILIES or included.parts[1] in (includer.parts[1], FAMILIES[own])
        return None if is_shared else "that is another's file; move it to interfaces/ or lib/"
    if own == "kernel" and POLICY.fullmatch(included.as_posix()):
        return "the kernel knows no component and no user; give it a right or a class"
    if other == "kernel" and own != "test":
        return "only the kernel and its tests may include from kernel/"
    return None if RANKS[other] < RANKS[own] else f"{own}/ may not include from {other}/"


def includes_against_layout(root: Path, files: Iterable[Path]) -> Iterator[str]:
    """Yield a complaint for each include of the project's own that runs the wrong way."""
    for file in files:
        includer = file.relative_to(root)
        for number, line in enumerate(file.read_text(errors="replace").splitlines(), start=1):
            if not (match := INCLUDE.match(line)):
                continue
            folders = [file.parent] if match[1] == '"' else []
            paths = (it / match[2] for it in (*folders, *(root / name for name in SEARCHED)))
            found = next((it.resolve() for it in paths if it.is_file()), None)
            if found is None or not found.is_relative_to(root):
                continue
            included = found.relative_to(root)
            if objection := _objection(includer, included):
                yield f"{includer}:{number}: includes {included}: {objection}"

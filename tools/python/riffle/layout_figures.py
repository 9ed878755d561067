"""Prints the figures of docs/randomization.md for a built tree: entropy, and the cost in memory."""

from pathlib import Path

from riffle import entropy
from riffle.errors import run_main
from riffle.host import find_tool, run_quietly
from riffle.paths import BUILD

RUNTIME_OBJECTS = BUILD / "CMakeFiles" / "component_runtime.dir" / "libc"
HEADINGS = ("", "functions", "objects", "entries", "surviving", "migration", "of image")
ROW = "{:<16}" + "{:>11}" * (len(HEADINGS) - 1)


def migration_symbols() -> set[str]:
    """The metadata, the migration library, and the part of the event loop that drives it."""
    objects = [*RUNTIME_OBJECTS.glob("migrate/*.o"), RUNTIME_OBJECTS / "component/successor.c.o"]
    names = run_quietly(find_tool("llvm-nm-19", "llvm-19"), "--defined-only", "-j", *objects)
    return {"riffle_metadata", *names.split()}


def _row(build: Path, migrating: set[str]) -> str:
    placements = entropy.place(build)
    spreads = (
        entropy.distances(placements.functions),
        entropy.distances(placements.objects),
        entropy.entry_shifts(placements.functions),
    )
    symbols = (*placements.functions, *placements.objects)
    migration = sum(it.size for it in symbols if it.name.partition(".")[0] in migrating)
    return ROW.format(
        build.parent.name,
        *(f"{spread.least:.2f} bits" if spread else "-" for spread in spreads),
        f"{entropy.surviving_offsets(placements.functions):.4%}",
        f"{migration} B",
        f"{migration / sum(it.size for it in symbols):.0%}",
    )


def main() -> None:
    migrating = migration_symbols()
    print(ROW.format(*HEADINGS))
    for build in sorted(entropy.POOL.glob("*/0.build")):
        print(_row(build, migrating), flush=True)


if __name__ == "__main__":
    run_main(main)

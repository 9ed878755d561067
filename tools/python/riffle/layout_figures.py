"""Prints the figures of docs/randomization.md for a built tree: entropy, structs and memory.

Name any of those three to print it alone. The last boots the system.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from riffle import entropy
from riffle.audit.examination import booted
from riffle.audit.members import HEAP_WINDOW
from riffle.audit.observation import Observation, run
from riffle.audit.paging import Page
from riffle.audit.snapshot import PAGE
from riffle.errors import UsageError, run_main
from riffle.guest.machine import Configuration, time_limit
from riffle.host import find_tool, run_quietly
from riffle.paths import BUILD, BUILDS, ROOT

RUNTIME = BUILD / "libcomponent_runtime.a"
KIB = 1 << 10
MANY_MEMBERS = 8
BOOT_SECONDS = 600
# From riffle/layout.h and riffle/start.h.
BULK_WINDOW = range(0x1000_0000_0000, 0x1400_0000_0000)
STACK_BYTES = 0x40000

# The structs that are RIFFLE_PINNED, and so reported as formats, although they are no message and
# no format of hardware or of a disk. Those of the servers lie in bulk memory.
PINNED_BY_CHOICE = {
    "kernel/boot_info.h": ("frame",),
    "kernel/types.h": ("physical",),
    "servers/ext2/cache.c": ("cache_memory", "slot"),
    "servers/tmpfs/tmpfs.h": ("tree",),
    "servers/vfs/release/merge.c": ("merged",),
    "servers/vfs/names/mount.h": ("node",),
}


def system_builds() -> list[Path]:
    """The build of the kernel and of each component, without those that only tests use."""
    folders = (path.parent.name for path in ROOT.glob("[ds]*/*/manifest"))
    builds = (BUILDS / name / "build.o" for name in ("kernel", *sorted(folders)))
    return [build for build in builds if build.exists()]


def own_structs() -> dict[tuple[str, str], str]:
    """The outcome of each struct of the kernel and the components, by file and tag, leaving aside
    messages, formats, and what has only one order, such as the head of a list. The outcome of those
    above is `chosen`."""
    outcomes = {}
    for build in system_builds():
        report = json.loads(build.with_name("structs.json").read_text())
        for tag, verdict in report["structs"].items():
            path = Path(verdict["file"])
            file = str(path.relative_to(ROOT)) if path.is_relative_to(ROOT) else ""
            if not file.startswith(("kernel/", "servers/", "drivers/")):
                continue
            if verdict["outcome"] not in ("format", "trivial"):
                outcomes[file, tag] = verdict["outcome"]
            elif tag in PINNED_BY_CHOICE.get(file, ()):
                outcomes[file, tag] = "chosen"
    return outcomes


def migration_symbols() -> set[str]:
    """The metadata, the migration library, and the part of the event loop that drives it."""
    sources = [*ROOT.glob("lib/migrate/*.c"), ROOT / "runtime/successor.c"]
    members = {f"{source.name}.o" for source in sources}
    listing = run_quietly(find_tool("llvm-nm-19", "llvm-19"), "--defined-only", "-Aj", RUNTIME)
    entries = (line.rsplit(":", 2)[1:] for line in listing.splitlines())
    return {"riffle_metadata", *(name.strip() for member, name in entries if member in members)}


def _print_row(name: str, *cells: object) -> None:
    print(f"{name:<16}" + "".join(f"{cell:>12}" for cell in cells), flush=True)


def _print_entropy() -> None:
    columns = ("functions", "objects", "entries", "locals", "returns", "calls", "surviving")
    _print_row("least entropy", *columns)
    for build in system_builds():
        placements = entropy.place(build)
        frames = entropy.place_frames(build)
        spreads = (
            entropy.distances(placements.functions),
            entropy.distances(placements.objects),
            entropy.entry_shifts(placements.functions),
            entropy.local_distances(frames),
            entropy.return_distances(frames),
            entropy.call_paddings(frames),
        )
        _print_row(
            build.parent.name,
            *(f"{spread.least:.2f} bits" if spread else "-" for spread in spreads),
            f"{entropy.surviving_offsets(placements.functions):.4%}",
        )


def _print_structs() -> None:
    outcomes = own_structs()
    randomized = Counter(outcomes.values())["randomized"]
    print(
        f"{randomized} of {len(outcomes)} structs are randomized: {randomized / len(outcomes):.1%}"
    )
    for (file, tag), outcome in sorted(outcomes.items()):
        if outcome != "randomized":
            print(f"  {outcome:<8}{tag} in {file}")
    by_members = defaultdict(list)
    for history in (it for build in system_builds() for it in entropy.struct_layouts(build)):
        by_members[min(len(history[0]), MANY_MEMBERS)].append(entropy.bits(map(hash, history)))
    for members, bits in sorted(by_members.items()):
        more = " or more" if members == MANY_MEMBERS else ""
        print(f"a struct in which {members}{more} members move has at least {min(bits):.1f} bits")


def _footprint(build: Path, pages: list[Page], migrating: set[str]) -> list[int]:
    """Bytes for migration; and without those: the image, the footprint, and what is resident."""
    placement = entropy.place(build, count=1)
    symbols = (*placement.functions, *placement.objects)
    migration = sum(it.size for it in symbols if it.name.partition(".")[0] in migrating)
    image = sum(it.size for it in symbols) - migration
    # By frames, since the heap maps one at many addresses.
    heap = PAGE * len({it.frame for it in pages if it.address in HEAP_WINDOW})
    resident = PAGE * len({it.frame for it in pages if it.address not in BULK_WINDOW}) - migration
    return [migration, image, image + heap + STACK_BYTES, resident]


def _print_memory() -> None:
    with time_limit(BOOT_SECONDS), booted(Configuration()) as (machine, qmp):
        used = int(run(machine, "free").split(b"Mem:")[1].split()[1]) * KIB
        seen = Observation(machine, qmp)
    migrating = migration_symbols()
    rows = {
        build.parent.name: _footprint(build, seen.user_pages(root), migrating)
        for build in system_builds()[1:]
        for root in seen.instances(build.parent.name)
    }
    rows["all"] = [sum(column) for column in zip(*rows.values(), strict=True)]
    _print_row("", "migration", "of image", "footprint", "of that", "resident", "of that")
    for name, (migration, image, *wholes) in rows.items():
        cells = [cell for it in wholes for cell in (f"{it // KIB} KiB", f"{migration / it:.1%}")]
        _print_row(name, f"{migration / KIB:.1f} KiB", f"{migration / image:.0%}", *cells)
    total = rows["all"][0]
    print(f"{total / (used - total):.1%} on top of the rest of the {used // KIB} KiB in use")


def main() -> None:
    parts = {"entropy": _print_entropy, "structs": _print_structs, "memory": _print_memory}
    for name in sys.argv[1:]:
        if name not in parts:
            raise UsageError(f"{name}: no such figures; choose from {', '.join(parts)}")
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    run_main(main)

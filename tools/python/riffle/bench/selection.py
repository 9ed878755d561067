"""What a name on the command line stands for."""

from collections.abc import Sequence

from riffle.bench.model import DEFENCE_GROUPS, group_of
from riffle.errors import UsageError

# Each of these groups is one column of another.
ALIASES = {
    "bounds": "defences/bounds",
    "cfi": "defences/cfi",
    "lifetime": "defences/lifetime",
    "micro-cfi": "micro-defences/cfi",
}
# The rows of docs/figures.md, in parts that can be measured apart.
SELECTIONS = {
    "figures/linux": ("micro", "programs"),
    "figures/defences": ("defences/lua-allocate", "defences/speedtest1", "defences/httpd"),
    "figures/papers": (
        *(f"asr/{it}" for it in ("objects", "bzip2", "source-tree", "exec-lua", "exec-bzip2")),
        *("asr-no-metadata/objects", "asr-no-metadata/source-tree", "micro-cfi"),
        *("isolation", "ptrand", "rerand", "padding", "leaks", "malloc-sizes", "attest"),
    ),
    # These are slow to count, so the page has only their times.
    "figures/times": (
        *("heap", "iommu", "linux", "btbflush"),
        *(f"scaling/{it}" for it in ("processes", "files", "names", "mappings", "objects")),
    ),
}


def _starts(name: str, start: str) -> bool:
    return f"{name}/".startswith(f"{start}/")


def answers_to(name: str, wanted: str) -> bool:
    """To its start up to a slash, its last part, the two together, an alias or a selection."""
    group, slash, rest = wanted.partition("/")
    last = name.rpartition("/")[2]
    return (
        _starts(name, wanted)
        or wanted in (last, f"{group_of(name)}/{last}")
        or (group in ALIASES and _starts(name, ALIASES[group] + slash + rest))
        or any(
            _starts(selection, wanted) and any(answers_to(name, it) for it in members)
            for selection, members in SELECTIONS.items()
        )
    )


def has_defence(name: str, defences: Sequence[str]) -> bool:
    """Only the groups that have a column for each defence are narrowed."""
    return not defences or group_of(name) not in DEFENCE_GROUPS or name.split("/")[1] in defences


def is_control_for(control: str, name: str) -> bool:
    """Each workload of the defences has its own, and any other group has one for all."""
    group, _, workload = control.split("/")
    return group == group_of(name) and (
        group not in DEFENCE_GROUPS or name.endswith(f"/{workload}")
    )


def check_names(known: Sequence[str], wanted: Sequence[str]) -> None:
    for word in wanted:
        if not any(answers_to(name, word) for name in known):
            groups = ", ".join(dict.fromkeys(map(group_of, known)))
            raise UsageError(f"{word}: no such benchmark; see --list, or choose from {groups}")

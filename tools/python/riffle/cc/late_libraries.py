"""Finds the libraries that are built into the cache on first use.

Their keys are hashes of all the headers, which is too slow for each compilation. So a link in the
cache leads to each from the state of this sysroot, whose libc.a is made again whenever they change.
"""

import os

from riffle import places

LINKS = f"{places.CACHE}/links"


def _find(name: str, recipe_folder: str) -> str:
    files = [places.LIBC, *(entry.path for entry in os.scandir(recipe_folder))]
    changed = max(os.stat(file).st_ctime_ns for file in files)
    link = f"{LINKS}/{name}-{os.stat(places.LIBC).st_ino}-{changed}"
    if os.path.exists(link):
        return os.path.realpath(link)

    from pathlib import Path

    from riffle.cc.llvm_libraries import BUILDERS
    from riffle.paths import SYSROOT, replacing

    folder = BUILDERS[name](SYSROOT)
    os.makedirs(LINKS, exist_ok=True)
    with replacing(Path(link)) as draft:
        draft.symlink_to(os.path.relpath(folder, LINKS))
    return os.path.realpath(folder)


def cxx_folder() -> str:
    """Return the folder with `include` and `libc++.a`."""
    return _find("libc++", f"{places.ROOT}/libc/cxx")


def cxx_archive() -> str:
    return f"{cxx_folder()}/libc++.a"


def coverage_archive() -> str:
    return f"{_find('coverage', f'{places.ROOT}/libc/coverage')}/libgcov.a"

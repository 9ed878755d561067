"""libc++, libc++abi and libunwind, which are built into the cache when C++ is first compiled.

Few need them, so neither the build nor a package has them.
"""

from functools import cache
from pathlib import Path

from riffle.building.sources import Source
from riffle.building.third_party import Recipe, cached_build
from riffle.host import find_tool
from riffle.paths import ROOT

LLVM = Source(
    "llvm-toolchain-19",
    "llvm-toolchain-19_19.1.7.orig.tar.xz",
    "ae498f3bc58ae2d9f64ef5f0c035c4240152bf015a5b7738b15c22e93bdc97ce",
)
FOLDER = ROOT / "libc" / "cxx"
PARTS = (
    *("libcxx/include", "libcxx/src", "libcxx/vendor", "libcxx/LICENSE.TXT"),
    *("libcxxabi/include", "libcxxabi/src", "libunwind/include", "libunwind/src"),
    "compiler-rt/lib/builtins",
)


@cache
def built_against(sysroot: Path) -> Path:
    """Return the folder with `include` and `libc++.a`."""
    # Riffle's own headers change often, and libc++ includes none.
    headers = sorted(it for it in (sysroot / "include").iterdir() if it.name != "riffle")
    own = [FOLDER / name for name in ("config_site.h", "futex.patch", "new.cpp")]
    recipe = Recipe(
        name="libc++",
        script=FOLDER / "build.sh",
        sources=[LLVM],
        inputs=[*own, ROOT / "libc" / "heap" / "family.h", sysroot / "guest.cfg", *headers],
        environment={
            "SYSROOT": str(sysroot),
            "CLANG": find_tool("clang-19", "clang-19"),
            "AR": find_tool("llvm-ar-19", "llvm-19"),
        },
        packages=("patch", "xz-utils"),
        parts=PARTS,
    )
    return cached_build(recipe)

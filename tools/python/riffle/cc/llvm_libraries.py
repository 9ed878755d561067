"""The C++ library, and the writer of `--coverage`'s counts, which are built from LLVM's source.

Few need them, so neither the build nor a package has them.
"""

from collections.abc import Sequence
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
CXX_FOLDER = ROOT / "libc" / "cxx"
CXX_PARTS = (
    *("libcxx/include", "libcxx/src", "libcxx/vendor", "libcxx/LICENSE.TXT"),
    *("libcxxabi/include", "libcxxabi/src", "libunwind/include", "libunwind/src"),
    "compiler-rt/lib/builtins",
)
COVERAGE_PARTS = ("compiler-rt/include", "compiler-rt/lib/profile", "compiler-rt/LICENSE.TXT")


def standard_headers(sysroot: Path) -> list[Path]:
    """Return what third-party code is compiled against. Riffle's own headers are no part of it."""
    headers = sorted(it for it in (sysroot / "include").iterdir() if it.name != "riffle")
    return [*(sysroot / name for name in ("guest.cfg", "bounds.cfg", "RiffleBounds.so")), *headers]


def _build(name: str, script: Path, own: list[Path], parts: Sequence[str], sysroot: Path) -> Path:
    recipe = Recipe(
        name=name,
        script=script,
        sources=[LLVM],
        inputs=[*own, *standard_headers(sysroot)],
        environment={
            "SYSROOT": str(sysroot),
            "CLANG": find_tool("clang-19", "clang-19"),
            "AR": find_tool("llvm-ar-19", "llvm-19"),
        },
        packages=("patch", "xz-utils"),
        parts=parts,
    )
    return cached_build(recipe)


def _build_cxx(sysroot: Path) -> Path:
    own = [CXX_FOLDER / name for name in ("config_site.h", "futex.patch", "landing.c", "new.cpp")]
    own.append(ROOT / "libc" / "heap" / "family.h")
    return _build("libc++", CXX_FOLDER / "build.sh", own, CXX_PARTS, sysroot)


def _build_coverage(sysroot: Path) -> Path:
    return _build("coverage", ROOT / "libc" / "coverage" / "build.sh", [], COVERAGE_PARTS, sysroot)


BUILDERS = {"libc++": _build_cxx, "coverage": _build_coverage}

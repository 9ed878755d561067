"""Keeps the maths library out of the link of a small program that doesn't use it.

lld optimizes every function that code generation might come to call, in case it does. For a small
program those of the maths library are most of the link's work, and all are then thrown away.
A wrong guess here costs only time: the link finds the function missing, and is repeated.
"""

import re
from collections.abc import Sequence

from riffle.cc.link_inputs import Object
from riffle.host import find_tool, run_quietly

# Those of LLVM's RuntimeLibcalls.def, less frexp and ldexp, which the rest of the library calls.
STEMS = (
    *("acos", "asin", "atan", "cos", "cosh", "sin", "sinh", "tan", "tanh"),
    *("cbrt", "exp", "exp10", "exp2", "log", "log10", "log2", "pow", "sqrt"),
    *("ceil", "floor", "llrint", "llround", "lrint", "lround", "nearbyint", "rint", "round"),
    *("fma", "fmax", "fmin", "fmod", "trunc"),
)
FUNCTIONS = frozenset(stem + suffix for stem in STEMS for suffix in ("", "f", "l"))
INTRINSIC = re.compile(rf"llvm\.({'|'.join(STEMS)}|maxnum|minnum)\.".encode())
# For a larger program the gain is slight, and a repeated link is long.
MOST_BYTES = 64 << 10


def spare_functions(objects: Sequence[Object], paths: Sequence[str]) -> frozenset[str]:
    """Return the functions to leave out. `paths` hold the program's own objects."""
    if not paths or sum(len(it.contents) for it in objects) > MOST_BYTES:
        return frozenset()
    names = run_quietly(find_tool("llvm-nm-19", "llvm-19"), "--just-symbol-name", *paths).split()
    if FUNCTIONS.intersection(names) or any(INTRINSIC.search(it.contents) for it in objects):
        return frozenset()
    return FUNCTIONS

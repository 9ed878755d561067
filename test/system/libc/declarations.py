"""What the sysroot's headers declare, and what its library defines."""

import json
import re
import subprocess
from functools import cache

from riffle.host import find_tool, run_quietly
from riffle.paths import LIBC, SYSROOT

INCLUDE = SYSROOT / "include"
# Parts of other headers, and Riffle's own interfaces.
NOT_STANDARD = re.compile(r"(bits|machine|riffle|ssp)/|(sys/)?_|sys/stdio.h")


@cache
def headers():
    names = (str(path.relative_to(INCLUDE)) for path in INCLUDE.rglob("*.h"))
    return sorted(name for name in names if not NOT_STANDARD.match(name))


def includes(names):
    return "".join(f"#include <{name}>\n" for name in names)


def clang(*arguments, source=None):
    command = [find_tool("clang-19", "clang-19"), f"--config={SYSROOT / 'guest.cfg'}", *arguments]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=True)


@cache
def declared(*options):
    """Return the symbols of the functions and variables that the headers declare."""
    dump = ("-fsyntax-only", "-Xclang", "-ast-dump=json", "-xc", *options, "-")
    found = set()
    nodes = json.loads(clang(*dump, source=includes(headers())).stdout)["inner"]
    for node in nodes:
        if node["kind"] == "LinkageSpecDecl":
            nodes += node.get("inner", [])
        elif node["kind"] in ("FunctionDecl", "VarDecl"):
            is_private = node.get("storageClass") == "static" or node.get("inline")
            if not is_private and not node.get("isImplicit"):
                found.add(node["mangledName"])
    return found


@cache
def linked():
    nm = find_tool("llvm-nm-19", "llvm-19")
    return set(run_quietly(nm, "--quiet", "--defined-only", "--extern-only", "-j", LIBC).split())

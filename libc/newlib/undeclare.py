"""usage: undeclare.py LIST FOLDER

Removes from the folder's headers each declaration of a name in the list.
"""

import fnmatch
import re
import sys
from pathlib import Path

COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|"[^"\n]*"', re.DOTALL)
# Directives, and the macros that stand for `extern "C"`.
BOUNDARY = re.compile(r"^[ \t]*#(?:\\\n|.)*|\b_+(?:BEGIN|END)_(?:STD_C|DECLS)\b", re.MULTILINE)
STATEMENT = re.compile(r"(?<=[;{}\0])\s*([^;{}\0]+;)")
DECLARED_NAME = re.compile(r"(?!return|typedef)[\w\s*]*?[\s*](\w+)\s*[(\[;]")


def without(text: str, unwanted: re.Pattern[str]) -> str:
    code = COMMENT_OR_STRING.sub(lambda it: " " * len(it[0]), text)
    # A boundary ends a statement, so that none is ever removed with one.
    code = BOUNDARY.sub(lambda it: "\0" * len(it[0]), code)
    for statement in reversed(list(STATEMENT.finditer(code))):
        name = DECLARED_NAME.match(statement[1])
        if name and unwanted.match(name[1]):
            text = text[: statement.start(1)] + text[statement.end(1) :]
    return text


def main() -> None:
    listing, folder = map(Path, sys.argv[1:])
    patterns = re.sub("#.*", "", listing.read_text()).split()
    unwanted = re.compile("|".join(map(fnmatch.translate, patterns)))
    for header in folder.rglob("*.h"):
        header.write_text(without(header.read_text("latin1"), unwanted), "latin1")


if __name__ == "__main__":
    main()

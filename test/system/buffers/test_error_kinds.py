"""The manual's table of errors says of Riffle what running them does."""

import re

from riffle.other_checkers import on_riffle
from riffle.paths import ROOT


def test_the_manual_is_right(tmp_path):
    table = (ROOT / "docs/buffers.md").read_text().partition("| Error | Riffle |")[2]
    rows = re.findall(r"^\| (.*?) \| (\w+) \|", table.partition("\n\n")[0], re.MULTILINE)
    assert on_riffle(tmp_path) == dict(rows)

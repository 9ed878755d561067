"""The commands that people run most import none of the slow libraries."""

import subprocess
import sys

from riffle.libraries import GROUPS
from riffle.paths import ROOT

MODULES = (
    "riffle.cli",
    "riffle.commands.run",
    "riffle.cc.driver",
    "riffle.cc.asr",
    "riffle.cc.component",
)


def test_run_and_cc_import_no_library():
    script = f"import sys, {', '.join(MODULES)}; print(*sys.modules)"
    folder = ROOT / "tools" / "python"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True).split()
    assert "riffle.libraries" in loaded
    assert not GROUPS.keys() & set(loaded)

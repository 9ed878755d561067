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


def test_a_plain_compilation_and_link_loads_next_to_nothing(tmp_path):
    """Each of these would take a large share of the time that `riffle cc` may add to clang's."""
    slow = {"collections", "dataclasses", "enum", "pathlib", "re", "shutil", "subprocess", "typing"}
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    script = (
        "import sys, atexit; atexit.register(lambda: print(*sys.modules)); "
        f"sys.path.insert(0, {str(ROOT / 'tools' / 'python')!r}); import riffle.__main__"
    )
    command = [sys.executable, "-IS", "-c", script, "cc", "-O2", "-fvisibility=hidden", "main.c"]
    subprocess.check_output(command, cwd=tmp_path)  # this one may build, and ask clang
    loaded = set(subprocess.check_output(command, cwd=tmp_path, text=True).split())
    assert "riffle.cc.driver" in loaded
    assert not slow & loaded

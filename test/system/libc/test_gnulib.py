"""GNU sed, whose gnulib wraps most headers and probes for most functions, builds unchanged."""

import os
import shlex
import subprocess
import tarfile

import pytest

from harness.processes import RIFFLE
from riffle.building.sources import Source, fetch

SED = Source(
    "sed", "sed_4.9.orig.tar.xz", "6e226b732e1cd739464ad6862bd1a1aba42d7982922da7a53519631d24975181"
)
CONFIGURE = ["./configure", f"CC={RIFFLE} cc", "--build=x86_64-linux", "--host=x86_64-elf"]


@pytest.mark.skipif(not os.environ.get("RIFFLE_TEST_WHOLE_SUITES"), reason="takes minutes")
def test_gnu_sed_configures_builds_and_runs(guest, tmp_path):
    with tarfile.open(fetch(SED)) as archive:
        archive.extractall(tmp_path)
    folder = tmp_path / "sed-4.9"
    for command in (CONFIGURE, ["make", "SUBDIRS=."]):
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stderr
    guest.put(folder / "sed" / "sed", "sed")
    guest.write("menu", "café crème\n")
    script = shlex.quote(r"s/(\w+) (\w+)/\U\2\E \1/")
    guest.check(f"LC_ALL=C.UTF-8 ./sed -E -i {script} menu")
    assert guest.check("cat menu") == "CRÈME café\n"

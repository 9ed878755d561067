"""bash's own tests, held to a list. RIFFLE_BASH_TESTS, a regular expression, chooses some."""

import os
import re
from pathlib import Path

from harness.results import FOUND, hold_to_list

EXPECTED = Path(__file__).parents[1] / "expected" / "bash.txt"
CHOSEN = re.compile(os.environ.get("RIFFLE_BASH_TESTS", ""))
NOT_TESTS = {"all", "minimal", "gprof"}
READ_THE_TERMINAL = {"read", "test"}
SETTINGS = (
    "HOME=/var/tmp/bash THIS_SH=/bin/bash BUILD_DIR=/var/tmp/bash TMPDIR=/tmp "
    "BASH_TSTOUT=/tmp/found PATH=/var/tmp/bash/tests:.:/usr/local/bin:/usr/bin:/bin"
)
# They name a locale that Riffle lacks wherever they want UTF-8.
PREPARATION = """cp -R /usr/share/bash /var/tmp && cd /var/tmp/bash/tests &&
    sed -i s/en_US.UTF-8/C.UTF-8/g $(grep -l en_US.UTF-8 *) && chown -R user .."""
SECONDS_A_TEST = 3600


def test_its_own_tests(boot_with):
    guest = boot_with("bash")
    terminal = guest.program("with_terminal")
    guest.check(PREPARATION)
    names = set(guest.check("cd /var/tmp/bash/tests; ls run-* | cut -c5-").split()) - NOT_TESTS
    FOUND.mkdir(exist_ok=True)
    found = {}
    for name in sorted(filter(CHOSEN.search, names)):
        script = f"sh run-{name}" + (" </dev/tty" if name in READ_THE_TERMINAL else "")
        command = f"cd /var/tmp/bash/tests; su user -c '{SETTINGS} {terminal} sh -c \"{script}\"'"
        result = guest.run(command, timeout=SECONDS_A_TEST)
        (FOUND / f"bash-{name}.log").write_bytes(result.stderr + result.stdout)
        # Each script prints the differences from what it expects, and may warn of harmless ones.
        found[name] = "fail" if re.search(r"(?m)^(@@ |Files .* differ)", result.output) else "pass"
        assert found[name] == "fail" or result.status == 0, result
        assert "    #0 " not in result.output + result.errors, result
    hold_to_list(EXPECTED, found, lambda name: bool(CHOSEN.search(name)))

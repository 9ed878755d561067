"""Makes each TEST of a test_*.c file a pytest test: one run of the program in the shared guest."""

import re
from types import ModuleType

import pytest

TEST_NAME = re.compile(r"^TEST\((\w+)\)", re.MULTILINE)


class CTestFile(pytest.Module):
    """Stands in for a Python module with a function for each TEST, so that fixtures work."""

    def _getobj(self):
        names = TEST_NAME.findall(self.path.read_text())
        if not names:
            raise self.CollectError(f"{self.path} has no TEST: see test/check.h")
        module = ModuleType(self.path.stem)
        for name in names:
            setattr(module, f"test_{name}", _runner(self.path.stem, name))
        return module


def _runner(program, name):
    def run(guest):
        # Only this line shows that the test ran to its end, and didn't exit early with status 0.
        assert f"passed: {name}\n" in guest.check(f"exec {guest.program(program)} {name}")

    return run

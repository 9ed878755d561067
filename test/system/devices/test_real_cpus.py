"""What only hardware does by itself, played by the emulator."""

from contextlib import closing, suppress

import pytest

from riffle.errors import RiffleError
from riffle.guest.qmp import Qmp

# Valid, uncorrected and enabled; and the CPU has begun its machine check.
UNCORRECTED_ERROR = "mce 0 1 0xb200000000000000 0x4 0 0"


def test_a_timer_that_does_not_count_stops_the_boot_with_a_reason(boot):
    guest = boot(emulator_options=["-machine", "pit=off"])
    with pytest.raises(pytest.fail.Exception, match="panicked"):
        guest.run("true")
    assert "panic: the 8254 timer doesn't count" in guest.log


def test_a_machine_check_is_a_panic_that_says_so(boot, tmp_path):
    guest = boot(qmp=tmp_path / "qmp")
    guest.check("true")
    with closing(Qmp(tmp_path / "qmp")) as qmp:
        qmp.execute("stop")
        qmp.monitor(UNCORRECTED_ERROR)
        with suppress(RiffleError, OSError):  # the panic may end the emulator before it answers
            qmp.execute("cont")
    with pytest.raises(pytest.fail.Exception, match="panicked"):
        guest.run("true")
    assert "panic: machine check" in guest.log


def test_the_bounds_mmu_is_found_by_its_signed_leaf_alone(boot):
    """Bit 0 of leaf 7's EDX is Intel's to give a meaning."""
    for cpu, answer, heap in (
        ("max", "RiffleRiffle 1 0", "bounds"),
        ("max,-heap-bounds", "none 0", "pages"),
    ):
        guest = boot(model="riffle", cpu=cpu)
        assert guest.check(guest.program("ask_cpu")) == f"{answer}\n"
        assert guest.check("hardening | grep '^heap '").split()[1] == heap

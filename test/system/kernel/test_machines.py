"""Riffle uses what each CPU has, and `hardening` tells the truth about it."""

import json
from contextlib import closing

import pytest

from riffle.audit.snapshot import read_registers
from riffle.guest import machine
from riffle.guest.qmp import Qmp

CR4_BITS = {"xom": 22, "kernel_xom": 24, "umip": 11, "pcid": 17, "smep": 20, "smap": 21}
CR4_BOUNDS_BIT = 15
WORKOUT = "rerand vm rm && lua -e 'print(2^0.5)' | cut -c1-6"


def hardening(guest):
    return json.loads(guest.check("hardening --json"))


def ask_random(guest):
    return dict(line.split(": ") for line in guest.check(guest.program("ask_random")).splitlines())


@pytest.mark.parametrize(
    ("model", "cpu", "features"),
    [
        ("stock", "qemu64", set()),
        ("stock", "Nehalem", set()),
        ("stock", "max", {"smep", "smap", "umip", "xom", "kernel_xom", "rdrand"}),
        (
            "riffle",
            "max",
            {"smep", "smap", "umip", "xom", "kernel_xom", "rdrand", "pcid", "bounds"},
        ),
    ],
)
def test_each_cpu_is_used_and_described(boot, tmp_path, model, cpu, features):
    guest = boot(model=model, cpu=cpu, qmp=tmp_path / "qmp")
    assert guest.check(WORKOUT) == "1.4142\n"
    claims = hardening(guest)
    with closing(Qmp(tmp_path / "qmp")) as qmp:
        cr4 = read_registers(qmp)["CR4"]
    for name, bit in CR4_BITS.items():
        assert claims[name] == bool(cr4 >> bit & 1) == (name in features), name
    assert bool(cr4 >> CR4_BOUNDS_BIT & 1) == ("bounds" in features)
    assert claims["heap"] == ("bounds" if "bounds" in features else "pages")
    assert ("rdrand" in claims["entropy_sources"]) == ("rdrand" in features)
    assert claims["entropy_good"]
    assert claims["isolation"] and claims["ptrand"]
    assert claims["entry_bits"] == (9 if "umip" in features else 0)
    assert claims["kernel_bits"] >= 24
    assert claims["ptrand_bits"] >= 32
    assert "WARNING" not in guest.log


@pytest.mark.parametrize("model", ["stock", "riffle"])
def test_each_switch_works_and_is_reported(boot, model):
    guest = boot("isolation=off", "ptrand=off", "btbflush=on", "rerand=off", model=model)
    assert guest.check(WORKOUT) == "1.4142\n"
    claims = hardening(guest)
    assert [claims[it] for it in ("isolation", "ptrand", "btbflush")] == [False, False, True]
    assert claims["ptrand_bits"] == claims["rerand_period_ms"] == 0


def test_a_boot_without_good_entropy_says_so(boot, monkeypatch):
    monkeypatch.setattr(machine, "SEED_BYTES", 1)
    guest = boot(cpu="qemu64")
    assert not hardening(guest)["entropy_good"]
    assert "WARNING: NO GOOD SOURCE OF ENTROPY" in guest.log
    assert set(ask_random(guest).values()) == {"ok"}, "virtio-rng is good enough for programs"


def test_with_no_good_entropy_at_all_programs_are_refused(boot, monkeypatch):
    options = machine.machine_options

    def without_the_device(*arguments):
        words = options(*arguments)
        at = next(index for index, word in enumerate(words) if word.startswith("virtio-rng"))
        return words[: at - 1] + words[at + 1 :]

    monkeypatch.setattr(machine, "SEED_BYTES", 1)
    monkeypatch.setattr(machine, "machine_options", without_the_device)
    assert ask_random(boot(cpu="qemu64")) == {
        **dict.fromkeys(("getrandom", "getentropy", "/dev/random", "/dev/urandom"), "I/O error"),
        "nonblock": "Resource temporarily unavailable",
        "insecure": "ok",
        "mkstemp": "ok",
    }


def test_a_seed_replays_the_layouts(boot):
    def layout(seed):
        return boot(f"seed={seed}", "inspect=on", "rerand=off").check("rerand layout vfs --json")

    assert layout(1) == layout(1) != layout(2)

"""A driver aims its device at memory that is not its own, and the host looks at what happened."""

import json
import re
from contextlib import contextmanager

import pytest

from harness.guest import MODEL, TIMEOUT_SECONDS
from riffle.audit import iommu_checks
from riffle.audit.examination import booted
from riffle.audit.observation import Observation, run
from riffle.audit.snapshot import PAGE, WORD
from riffle.guest import machine, transfer
from riffle.guest.machine import Configuration, time_limit
from riffle.paths import BUILD

# What the device writes. In a page table it is not present, and to an APIC it means an NMI.
WRITTEN = 0x400
APIC = 0xFEE0_0000
IOMMU_REGISTERS = 0xFED9_0000
NMI_COUNT_FROM_GDT = 0x1010  # ENTRY_NMI_COUNT
LOWER_HALF_ENTRIES = 256
MARK = "the file of another"


class Range:
    """A guest with the driver `stray`, whose device writes WRITTEN wherever it is aimed."""

    def __init__(self, guest, qmp):
        self.machine, self.qmp = guest, qmp
        transfer.put(guest.channel, BUILD / "test/devices/stray.component", "/root/stray.component")
        transfer.put(guest.channel, BUILD / "programs/ask_stray", "/root/ask_stray")
        self.run("service start ./stray.component && ./ask_stray own")
        self.run(f"printf '{MARK}' | dd of=/tmp/file bs={PAGE} conv=sync")
        self.seen = Observation(guest, qmp)

    def run(self, command):
        return run(self.machine, command).decode().strip()

    def word(self, address):
        return int(self.qmp.monitor(f"xp/1gx {address:#x}").split()[-1], 16)

    def targets(self):
        """Two empty words in a page table of vfs, and two in a file that tmpfs holds."""
        memory = self.seen.memory
        (root,) = self.seen.instances("vfs")
        entries = [root + index * WORD.size for index in range(LOWER_HALF_ENTRIES)]
        (owner,) = self.seen.instances("tmpfs")
        frames = {page.frame for page in self.seen.user_pages(owner)}
        file = next(it for it in memory.find(MARK.encode()) if it in frames)
        return {
            "page table": [it for it in entries if not memory.word(it)][-2:],
            "another's memory": [file + PAGE // 2, file + PAGE // 2 + WORD.size],
        }

    def nmis(self):
        counter = self.seen.memory.registers["GDT"] + NMI_COUNT_FROM_GDT
        page = next(it for it in self.seen.kernel_pages if 0 <= counter - it.address < PAGE)
        return self.word(page.frame + counter - page.address)


@pytest.fixture
def start_range(tmp_path, monkeypatch):
    (tmp_path / "words").write_bytes(WRITTEN.to_bytes(4, "little") * 1000)
    options = machine.machine_options
    device = ["-object", f"rng-random,id=words,filename={tmp_path / 'words'}"]
    device += ["-device", "virtio-rng-pci,disable-legacy=on,rng=words"]
    monkeypatch.setattr(machine, "machine_options", lambda *it: [*options(*it), *device])

    @contextmanager
    def start(*boot_options, model=MODEL):
        configuration = Configuration(model, 96 << 20, ("rerand=off", *boot_options))
        with time_limit(2 * TIMEOUT_SECONDS), booted(configuration) as (guest, qmp):
            yield Range(guest, qmp)

    return start


def test_a_stray_write_is_blocked_and_logged_and_its_driver_restarted(start_range):
    with start_range() as guest:
        targets = guest.targets()
        domains = sorted(guest.seen.iommu.domains.values(), key=lambda it: it.devices)
        targets["the disks' DMA memory"] = [max(domains[0].frames) + PAGE - WORD.size] * 2
        targets["the IOMMU's table"] = [guest.seen.iommu.root + PAGE - WORD.size] * 2
        for name, addresses in targets.items():
            for address, first in zip(addresses, ("true", "rerand stray kernel"), strict=True):
                before = guest.word(address)
                guest.run(f"{first} && ./ask_stray own | grep -x {WRITTEN}")
                assert guest.run(f"./ask_stray aim {address}") == "died", name
                assert guest.word(address) == before, name
                log = guest.run("./ask_stray own >/dev/null; dmesg")
                assert re.search(rf"blocked a write at {address & -PAGE:#x} by .* of stray", log)
            guest.run("service restart stray")  # or each restart would wait twice as long
        assert log.count("stray crashed: its device reached outside its DMA memory") == 8
        assert guest.run(f"./ask_stray read {targets['page table'][0]}") == "died"
        assert "blocked a read" in guest.run("./ask_stray own >/dev/null; dmesg")

        assert guest.run(f"./ask_stray map {IOMMU_REGISTERS}") == "Operation not permitted"
        assert guest.run("./ask_stray claim") == "Device or resource busy"

        after = Observation(guest.machine, guest.qmp)
        assert iommu_checks.domains(after)[0], iommu_checks.domains(after)
        assert len(after.iommu.domains) == len(domains)


def test_a_domain_stays_put_in_a_move_and_leaves_nothing_behind(start_range):
    with start_range() as guest:
        guest.run("rerand stray virtio-blk kernel")
        moved = Observation(guest.machine, guest.qmp).iommu
        assert moved.domains == guest.seen.iommu.domains

        def page_tables(command):
            return json.loads(guest.run(f"{command} && hardening --json"))["page_tables"]

        cycle = "service start stray && ./ask_stray own >/dev/null && service stop stray"
        before = page_tables("service stop stray")
        after = page_tables(f"for i in $(seq 20); do {cycle}; done")
        assert after - before < 20, "a domain has three tables, and other layouts vary a little"


def test_the_same_writes_land_without_the_iommu(start_range):
    with start_range("iommu=off") as guest:
        guest.run(f"./ask_stray aim {APIC}")
        assert guest.nmis() == 1
        for name, addresses in guest.targets().items():
            for address, first in zip(addresses, ("true", "rerand stray kernel"), strict=True):
                assert guest.run(f"{first} >/dev/null && ./ask_stray aim {address}") == "0", name
                assert guest.word(address) == WRITTEN, name
        assert not json.loads(guest.run("hardening --json"))["iommu"]


def test_a_device_cannot_send_the_cpu_an_interrupt_message(start_range):
    with start_range(model="riffle") as guest:
        guest.run(f"./ask_stray aim {APIC}")
        assert guest.nmis() == 0


def test_a_machine_without_one_boots_and_says_so(boot):
    guest = boot(model="stock", chipset="pc")
    row = guest.check(
        "rerand virtio-blk >/dev/null && echo text >file && sync && hardening | grep ^iommu"
    )
    assert row.split()[1] == "off"
    assert "this machine has no usable one" in row
    assert "no usable IOMMU" in guest.log

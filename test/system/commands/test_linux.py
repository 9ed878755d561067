"""`riffle run --os linux`: the peer takes the same options, and runs with its defences on."""

import subprocess

from riffle.host import find_tool


def test_streams_copies_status_and_disk(riffle, tmp_path):
    data = bytes(range(256)) * 1000
    (tmp_path / "in").write_bytes(data)
    disk = tmp_path / "disk"
    subprocess.run([find_tool("mke2fs", "e2fsprogs"), "-qt", "ext3", disk, "16M"], check=True)
    result = riffle(
        *("run", "--os", "linux", "--disk", disk, "--put", "in:/root", "--get", "/mnt/kept:out"),
        *("--exec", "cp in /mnt/kept; cat; uname >&2; exit 7"),
        stdin=data,
        timeout=600,
    )
    assert result.status == 7, result
    assert result.stdout == data
    assert result.errors.endswith("Linux\n")
    assert (tmp_path / "out").read_bytes() == data
    summary = subprocess.check_output([find_tool("dumpe2fs", "e2fsprogs"), "-h", disk], text=True)
    assert "/mnt" in summary
    assert "needs_recovery" not in summary


def test_isolation_is_on_and_slow_features_are_off(guest_with):
    flags = set(guest_with(os="linux").check("grep ^flags /proc/cpuinfo").split())
    assert "pti" in flags
    assert not flags & {"erms", "fsrm", "la57"}


def test_its_devices_are_behind_the_iommu(guest_with):
    guest = guest_with(os="linux")
    kinds = guest.check("cat /sys/bus/pci/drivers/virtio-pci/*/iommu_group/type").split()
    assert kinds and set(kinds) <= {"DMA", "DMA-FQ"}
    features = guest.check("cat /sys/bus/virtio/devices/*/features").split()
    assert {bits[33] for bits in features} == {"1"}, "or a device would pass it by"


def test_boot_options_are_refused(riffle):
    result = riffle("run", "--os", "linux", "--boot", "rerand=off")
    assert result.status == 2
    assert "--boot rerand=off" in result.errors

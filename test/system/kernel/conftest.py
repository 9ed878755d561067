"""A boot image whose kernel has the bugs of test/kernel/."""

import pytest

from riffle.images.archive import Kind, Member, pack
from riffle.images.iso import write_iso
from riffle.paths import BUILD, BUILDS, ROOT

CORE = ("servers/rm", "servers/vm", "drivers/pci", "drivers/virtio-blk")


@pytest.fixture(scope="session")
def buggy_image(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stray")
    members = [Member("kernel", Kind.BUILD, (BUILDS / "stray_kernel/build.o").read_bytes())]
    for source in (ROOT / it for it in CORE):
        build = BUILDS / source.name / "build.o"
        members.append(Member(source.name, Kind.MANIFEST, (source / "manifest").read_bytes()))
        members.append(Member(source.name, Kind.BUILD, build.read_bytes()))
    (folder / "core.img").write_bytes(pack(members))
    write_iso(folder / "boot.iso", BUILD / "kernel/boot_stub", folder / "core.img")
    return folder / "boot.iso"

"""`riffle lint` holds includes to the layout."""

import pytest

from riffle.building.includes import includes_against_layout


def complaints(root, includer, spelling, included):
    for name, text in ((included, ""), (includer, f"/* first */\n#include {spelling}\n")):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return list(includes_against_layout(root, [root / includer]))


@pytest.mark.parametrize(
    ("includer", "spelling", "included"),
    [
        ("interfaces/riffle/a.h", "<riffle/b.h>", "lib/include/riffle/b.h"),
        ("kernel/a.c", "<riffle/b.h>", "runtime/include/riffle/b.h"),
        ("kernel/a.c", "<riffle/endpoints.h>", "interfaces/riffle/endpoints.h"),
        ("kernel/a.c", '"interfaces/protocols/b.h"', "interfaces/protocols/b.h"),
        ("libc/posix/a.c", '"kernel/b.h"', "kernel/b.h"),
        ("libc/posix/a.c", '"servers/pm/b.h"', "servers/pm/b.h"),
        ("servers/pm/a.c", '"../vfs/b.h"', "servers/vfs/b.h"),
        ("servers/tty/a.c", '"drivers/virtio/b.h"', "drivers/virtio/b.h"),
        ("drivers/virtio/a.c", '"drivers/pci/b.h"', "drivers/pci/b.h"),
        ("bench/a.c", '"test/check.h"', "test/check.h"),
    ],
)
def test_an_include_against_the_layout_is_named(tmp_path, includer, spelling, included):
    (complaint,) = complaints(tmp_path, includer, spelling, included)
    assert complaint.startswith(f"{includer}:2: includes {included}: ")


@pytest.mark.parametrize(
    ("includer", "spelling", "included"),
    [
        ("kernel/ipc/a.c", "<riffle/b.h>", "interfaces/riffle/b.h"),
        ("servers/vfs/names/a.c", '"servers/vfs/b.h"', "servers/vfs/b.h"),
        ("drivers/virtio-blk/a.c", '"drivers/virtio/b.h"', "drivers/virtio/b.h"),
        ("test/kernel/a.c", '"kernel/b.h"', "kernel/b.h"),
    ],
)
def test_an_include_along_the_layout_passes(tmp_path, includer, spelling, included):
    assert complaints(tmp_path, includer, spelling, included) == []

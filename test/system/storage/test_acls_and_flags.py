"""ACLs and inode flags that debugfs has set. guarded_files.c has the checks, which Linux passes."""

import re
import shutil
import struct
from pathlib import Path

import pytest

from harness.c_tests import TEST_NAME
from harness.disks import assert_consistent, e2fsprogs, new_root_disk

ALICE, BOB, CAROL, STAFF = 1001, 1002, 1003, 2001
OWNER, USER, OWNING_GROUP, GROUP, MASK, OTHERS = (1 << bit for bit in range(6))
IMMUTABLE, APPEND_ONLY, NO_ACCESS_TIME = 0x10, 0x20, 0x80
REFERENCES_OFFSET = 4
FOLDER = "guarded"
DAMAGE = "a_damaged_acl_refuses"
CHECKS = TEST_NAME.findall(Path(__file__).with_name("guarded_files.c").read_text())
CHECKS.remove(DAMAGE)


def acl(*entries):
    """Entries are (tag, permissions) or (tag, permissions, ID)."""
    ordered = sorted(entries, key=lambda entry: (entry[0], entry[2:]))
    return struct.pack("<I", 1) + b"".join(struct.pack("<HHI"[: len(e) + 1], *e) for e in ordered)


NAMED = [(USER, 0, ALICE), (USER, 7, BOB), (GROUP, 2, CAROL), (GROUP, 4, STAFF)]
SAMPLE = [(OWNER, 6), *NAMED, (OWNING_GROUP, 4), (MASK, 6), (OTHERS, 5)]
OPEN = [(OWNER, 7), *NAMED, (OWNING_GROUP, 5), (MASK, 7), (OTHERS, 5)]
TOO_MANY_FOR_AN_INODE = [(USER, 7, 5000 + number) for number in range(40)]


class Layout:
    """Gathers debugfs's commands."""

    def __init__(self, scratch):
        self.scratch = scratch
        self.commands = ["feature ext_attr", f"mkdir {FOLDER}", f"cd {FOLDER}"]

    def source(self, contents):
        path = self.scratch / f"source-{len(self.commands)}"
        path.write_bytes(contents)
        return path

    def file(self, name, mode, contents=b"text", **details):
        self.commands.append(f'write "{self.source(contents)}" {name}')
        self.describe(name, 0o100000 | mode, **details)

    def folder(self, name, mode, **details):
        self.commands += [f"mkdir {name}", f"cd {name}"]
        self.file("file", 0o666)
        self.commands.append("cd ..")
        self.describe(name, 0o40000 | mode, **details)

    def describe(self, name, mode, flags=0, **acls):
        fields = {"mode": mode, "flags": flags, "uid": 0, "gid": 0}
        self.commands += [f"sif {name} {field} {value}" for field, value in fields.items()]
        for kind, value in acls.items():
            self.commands.append(
                f'ea_set -r -f "{self.source(value)}" {name} system.posix_acl_{kind}'
            )

    def apply(self, disk):
        script = self.source("\n".join(self.commands).encode())
        e2fsprogs("debugfs", "-w", "-f", script, disk)
        self.commands = [f"cd {FOLDER}"]


def status(disk, name):
    return e2fsprogs("debugfs", "-R", f"stat {FOLDER}/{name}", disk).decode()


def attribute_block(disk, name):
    return int(re.search(r"File ACL: (\d+)", status(disk, name))[1])


def share_block(layout, disk, name, other):
    """As Linux does with equal ACLs."""
    block = attribute_block(disk, name)
    sectors = re.search(r"Blockcount: (\d+)", status(disk, name))[1]
    layout.commands += [f"sif {other} file_acl {block}", f"sif {other} blocks {sectors}"]
    layout.commands.append(f"zap_block -o {REFERENCES_OFFSET} -l 1 -p 2 {block}")
    layout.apply(disk)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("guarded")
    disk, layout = new_root_disk(scratch), Layout(scratch)
    for name in ("in_inode", "changed_in_inode"):
        layout.file(name, 0o665, access=acl(*SAMPLE))
    for name in ("in_block", "changed_in_block", "twin"):
        layout.file(name, 0o665, access=acl(*SAMPLE, *TOO_MANY_FOR_AN_INODE))
    layout.file("other_twin", 0o665)
    layout.file("labelled", 0o644)
    layout.commands.append("ea_set labelled user.label text")
    layout.file("script", 0o775, b"#!/bin/sh\n", access=acl(*OPEN))
    layout.folder("closed", 0o775, access=acl(*OPEN))
    layout.folder("small_default", 0o755, default=acl(*OPEN))
    layout.folder("large_default", 0o755, default=acl(*OPEN, *TOO_MANY_FOR_AN_INODE))
    layout.folder("plain_default", 0o755, default=acl((OWNER, 7), (OWNING_GROUP, 5), (OTHERS, 0)))
    layout.file("immutable", 0o666, flags=IMMUTABLE)
    layout.file("log", 0o666, flags=APPEND_ONLY)
    layout.file("set_id_log", 0o4777, flags=APPEND_ONLY)
    layout.folder("immutable_folder", 0o777, flags=IMMUTABLE)
    layout.folder("log_folder", 0o777, flags=APPEND_ONLY)
    layout.folder("unwatched", 0o777, flags=NO_ACCESS_TIME)
    no_mask = acl(*(entry for entry in OPEN if entry[0] != MASK))
    layout.file("damaged", 0o666, access=no_mask)
    layout.folder("damaged_default", 0o777, default=acl(*OPEN)[:-2])
    layout.apply(disk)
    share_block(layout, disk, "twin", "other_twin")
    assert attribute_block(disk, "in_block") != 0 == attribute_block(disk, "in_inode")
    assert_consistent(disk)
    return disk


def failures(guest, checks):
    folder = f"/mnt/{FOLDER}" if guest.configuration.os == "linux" else f"/{FOLDER}"
    program = guest.program("guarded_files")
    results = {check: guest.run(f"cd {folder} && {program} {check}") for check in checks}
    guest.power_off()
    return {check: it.errors for check, it in results.items() if it.output != f"passed: {check}\n"}


def stored_acls(disk):
    """Each file's ACLs, byte for byte."""
    names = ["changed_in_inode", "changed_in_block", "twin", "other_twin"]
    for folder in ("small_default", "large_default", "plain_default"):
        names += [f"{folder}/{name}" for name in ("heir", "fifo", "folder", "folder/heir", "link")]
    requests = [
        f"ea_get -r -x {FOLDER}/{name} system.posix_acl_{kind}"
        for name in names
        for kind in ("access", "default")
    ]
    script = disk.with_name("requests")
    script.write_text("\n".join(requests))
    return e2fsprogs("debugfs", "-f", script, disk).decode()


def test_acls_and_flags_work_as_on_linux(boot, prepared, tmp_path):
    ours, theirs = (Path(shutil.copy(prepared, tmp_path / name)) for name in ("ours", "theirs"))
    assert failures(boot(os="linux", disk=theirs), CHECKS) == {}
    assert failures(boot(disk=ours), CHECKS) == {}
    assert_consistent(ours)
    assert " = 01 00 00 00 " in stored_acls(ours)
    assert stored_acls(ours) == stored_acls(theirs)


def test_a_damaged_acl_refuses(boot, prepared, tmp_path):
    guest = boot(disk=Path(shutil.copy(prepared, tmp_path)))
    assert failures(guest, [DAMAGE]) == {}
    assert "corrupt at the ACL of inode" in guest.log

"""Programs keep working in later releases, and those of a later release are refused."""

import re

import pytest

from harness.disks import e2fsprogs, new_root_disk
from riffle.paths import BUILD, ROOT

PINNED = ROOT / "test" / "system" / "process" / "interface.txt"
REQUEST_LISTS = {
    "kernel_call": "interfaces/riffle/abi.h",
    "pm_request": "interfaces/protocols/pm.h",
    "vfs_request": "interfaces/protocols/vfs.h",
    "vm_request": "interfaces/protocols/vm.h",
    "net_request": "interfaces/protocols/net.h",
    "rm_request_type": "interfaces/protocols/rm.h",
    "attest_request": "interfaces/protocols/attest.h",
    "frame_type": "interfaces/protocols/init.h",
}
NOTE_OWNER = b"Riffle OS\0\0\0"
VERSION_BYTES = 8
HELLO = '#include <stdio.h>\nint main(void) { puts("hello"); }\n'


def pinned_source() -> str:
    """Turn interface.txt into C that compiles only if every number in it holds."""
    lines = ["#define _GNU_SOURCE", "#include <stddef.h>"]
    for entry in re.split(r"\n(?=\S)", PINNED.read_text()):
        kind, *words = entry.split()
        facts = []
        if kind == "include":
            lines += [f"#include <{word}>" for word in words]
        elif kind == "struct":
            tag, size = words.pop(0).split("=")
            facts.append(f"sizeof(struct {tag}) == {size}")
            for name, offset, size in (re.split("[=+]", word) for word in words):
                facts.append(f"offsetof(struct {tag}, {name}) == {offset}")
                facts.append(f"sizeof(((struct {tag} *)0)->{name}) == {size}")
        elif kind != "#":
            facts += [word.replace("=", " == ") for word in (kind, *words)]
        lines += [f"_Static_assert({fact});" for fact in facts]
    return "\n".join(lines)


def test_no_pinned_number_has_changed(riffle, tmp_path):
    (tmp_path / "pinned.c").write_text(pinned_source())
    result = riffle("cc", "-std=gnu23", "-fsyntax-only", f"-I{ROOT}", "pinned.c")
    assert (result.status, result.errors) == (0, "")


@pytest.mark.parametrize(("tag", "header"), REQUEST_LISTS.items())
def test_every_request_is_pinned(tag, header):
    body = (ROOT / header).read_text().split(f"enum {tag} {{")[1].split("};")[0]
    requests = set(re.findall(r"^ {4}([A-Z_]+)\b(?<!_COUNT)", body, re.MULTILINE))
    assert requests
    assert requests - set(re.findall(r"(\w+)=", PINNED.read_text())) == set()


def with_version_moved(program: bytes, by: int) -> tuple[bytes, int]:
    before, after = program.split(NOTE_OWNER)
    version = int.from_bytes(after[:VERSION_BYTES], "little") + by
    stored = version.to_bytes(VERSION_BYTES, "little")
    return before + NOTE_OWNER + stored + after[VERSION_BYTES:], version


@pytest.mark.parametrize("kind", ["-pie", "-no-pie", "--asr"])
def test_exec_refuses_only_a_later_version(guest, riffle, tmp_path, kind):
    (tmp_path / "hello.c").write_text(HELLO)
    assert riffle("cc", kind, "-s", "hello.c", "-o", "hello").status == 0
    ours = (tmp_path / "hello").read_bytes()
    later, version = with_version_moved(ours, +1)
    guest.write("ours", ours, mode=0o755)
    guest.write("earlier", with_version_moved(ours, -1)[0], mode=0o755)
    guest.write(f"later{kind}", later, mode=0o755)
    assert guest.check("./ours && ./earlier") == "hello\nhello\n"
    assert guest.check(f"{guest.program('exec_error')} ./later{kind}") == "Exec format error\n"
    assert f"later{kind} needs interface version {version}," in guest.check("dmesg")


def test_a_disk_of_a_later_release_is_refused(riffle, tmp_path):
    disk, init = new_root_disk(tmp_path), tmp_path / "init"
    later, version = with_version_moved((BUILD / "programs" / "init").read_bytes(), +1)
    init.write_bytes(later)
    init.chmod(0o755)
    for request in ("rm /sbin/init", f'write "{init}" /sbin/init'):
        e2fsprogs("debugfs", "-w", "-R", request, disk)
    result = riffle("run", "--disk", disk, "--timeout", "100", "--log", "log", "--exec", "true")
    assert result.status == 125
    assert "of a later release" in result.errors
    assert f"init needs interface version {version}," in (tmp_path / "log").read_text()

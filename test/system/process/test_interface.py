"""A program or component of another interface version is refused, with what to do about it."""

import struct

import pytest

from harness.disks import e2fsprogs, new_root_disk
from riffle.images import archive
from riffle.paths import BUILD

NOTE_OWNER = b"Riffle OS\0\0\0"
VERSION_BYTES = 8
HELLO = '#include <stdio.h>\nint main(void) { puts("hello"); }\n'
OWN_START = """
#include <unistd.h>
__attribute__((force_align_arg_pointer)) void _start(void) { _exit(7); }
"""
NO_LIBRARY = "void _start(void) { __builtin_trap(); }\n"
REFUSAL = "Not built for this release of Riffle: rebuild it"
KILLED_BY_SIGILL = 128 + 4


def with_version(program: bytes, version: int) -> bytes:
    before, after = program.split(NOTE_OWNER, 1)
    return before + NOTE_OWNER + version.to_bytes(VERSION_BYTES, "little") + after[VERSION_BYTES:]


def assert_refused(guest, name):
    result = guest.run(f"./{name}")
    assert result.status != 0
    assert (result.output, result.errors.strip().endswith(REFUSAL)) == ("", True), result


@pytest.mark.parametrize("kind", ["-pie", "-no-pie", "--asr"])
def test_exec_refuses_any_other_version(guest, riffle, tmp_path, kind):
    (tmp_path / "hello.c").write_text(HELLO)
    assert riffle("cc", kind, "-s", "hello.c", "-o", "hello").status == 0
    ours = (tmp_path / "hello").read_bytes()
    guest.write("ours", ours, mode=0o755)
    assert guest.check("./ours") == "hello\n"
    for version in (archive.VERSION - 1, archive.VERSION + 1):
        name = f"{version}{kind}"
        guest.write(name, with_version(ours, version), mode=0o755)
        assert_refused(guest, name)
        assert f"{name} has interface version {version}," in guest.check("dmesg")


def test_what_the_guests_compiler_links_is_checked_too(guest):
    guest.write("hello.c", HELLO.encode())
    assert guest.check("cc hello.c -o hello && ./hello") == "hello\n"
    ours = guest.run("cat hello").stdout
    guest.write("older", with_version(ours, archive.VERSION - 1), mode=0o755)
    assert_refused(guest, "older")
    # The first release's tcc left no version at all.
    guest.write("first", ours.replace(NOTE_OWNER, bytes(len(NOTE_OWNER))), mode=0o755)
    assert_refused(guest, "first")


@pytest.mark.parametrize(
    ("source", "options", "status"),
    [(OWN_START, [], 7), (NO_LIBRARY, ["-nostdlib"], KILLED_BY_SIGILL)],
    ids=["own start", "no library"],
)
def test_a_program_that_starts_itself_has_a_version(
    guest, riffle, tmp_path, source, options, status
):
    (tmp_path / "bare.c").write_text(source)
    assert riffle("cc", *options, "-fno-stack-protector", "bare.c", "-o", "bare").status == 0
    guest.put(tmp_path / "bare", "bare")
    assert guest.run("./bare").status == status


def test_a_component_of_another_version_is_refused(guest):
    ours = (BUILD / "test/fuzz/guest/fuzzer.component").read_bytes()
    at = len(archive.MAGIC)
    guest.write(
        "old.component", ours[:at] + struct.pack("<I", archive.VERSION - 1) + ours[at + 4 :]
    )
    result = guest.run("service start ./old.component")
    assert result.status == 1
    assert "is not built for this release: rebuild it" in result.errors


def test_a_disk_with_its_own_init_of_another_version_is_refused(riffle, tmp_path):
    disk, init = new_root_disk(tmp_path), tmp_path / "init"
    init.write_bytes(with_version((BUILD / "programs/init").read_bytes(), archive.VERSION + 1))
    init.chmod(0o755)
    e2fsprogs("debugfs", "-w", "-R", f'write "{init}" /sbin/init', disk)
    result = riffle("run", "--disk", disk, "--timeout", "100", "--exec", "true")
    assert result.status == 125
    assert "built for another release: rebuild it, or remove it" in result.errors

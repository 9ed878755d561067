"""The system's files come from the release that boots, and the user's changes from the disk."""

import pytest

from harness.disks import assert_clean, e2fsprogs, new_root_disk
from riffle.images.root import RELEASE_TIME, write_root

DISK_BYTES = 16 << 20
OLD = "a program of the first release"
LUA = "lua -e 'print(6 * 7)'"
# Some of what the first release installed. The rest stands for what a later release adds.
OLD_FILES = {
    "/sbin/init": "755",
    "/bin/dash": "755",
    "/bin/busybox": "755",
    "/bin/lua": "755",
    "/bin/awk": "755",
    "/bin/bzip2": "755",
    "/bin/su": "4755",
    "/etc/os-release": "644",
    "/etc/hosts": "644",
    "/usr/include/stdio.h": "644",
    "/usr/include/dropped.h": "644",
    "/usr/lib/libc.a": "644",
}
OLD_FOLDERS = {"/dev": "755", "/root": "700", "/tmp": "1777", "/var/tmp": "1777"}


def edit(disk, *requests):
    script = disk.with_name("script")
    script.write_text("\n".join(requests) + "\n")
    e2fsprogs("debugfs", "-w", "-f", script, disk)


@pytest.fixture
def first_release_disk(tmp_path):
    """It is made as that release made one: by the same mke2fs command, with the same times."""
    (tmp_path / "old").write_text(OLD)
    lines = [f"file\told\t{path}\t{mode}\n" for path, mode in OLD_FILES.items()]
    lines += [f"folder\t\t{path}\t{mode}\n" for path, mode in OLD_FOLDERS.items()]
    lines += ["link\tdash\t/bin/sh\t\n", "link\tgone\t/bin/ls\t\n"]
    (tmp_path / "list").write_text("".join(lines))
    write_root(tmp_path / "disk", tmp_path / "list", DISK_BYTES)
    return tmp_path / "disk"


def test_a_disk_of_the_first_release_keeps_the_users_files_and_runs_our_programs(
    boot, first_release_disk, tmp_path
):
    disk, own = first_release_disk, tmp_path / "own"
    own.write_text("#!/bin/sh\necho mine\n")
    own.chmod(0o755)
    later = f"@{RELEASE_TIME + 1000}"
    edit(
        disk,
        *(f"write {own} {path}" for path in ("/bin/added", "/etc/added", "/root/added")),
        "rm /bin/awk",
        f"write {own} /bin/awk",
        # Put there with the release's own time, which a reproducible build might give it.
        "rm /bin/bzip2",
        f"write {own} /bin/bzip2",
        f"set_inode_field /bin/bzip2 mtime @{RELEASE_TIME}",
        # Edited in place.
        f"set_inode_field /etc/hosts mtime {later}",
        # Only its mode was changed.
        "set_inode_field /bin/su mode 0100700",
        f"set_inode_field /bin/su ctime {later}",
    )
    guest = boot(disk=disk)
    assert guest.check("added; /etc/added; /root/added; awk; bzip2") == "mine\n" * 5
    assert guest.check("cat /etc/hosts /usr/include/dropped.h") == OLD * 2
    assert guest.check(LUA) == "42\n"
    assert guest.check("stat -c %a /bin/su; su user -c 'id -un'") == "700\nuser\n"
    assert OLD not in guest.check("cat /etc/os-release /usr/include/stdio.h")
    guest.write("hello.c", b'#include <stdio.h>\nint main(void) { puts("hello"); }\n')
    assert guest.check("make -s hello && ./hello") == "hello\n"
    names = guest.check("ls -a /bin").split()
    assert len(names) == len(set(names))
    assert {".", "..", "added", "awk", "lua", "make"} <= set(names)
    guest.power_off()
    assert_clean(disk)
    assert e2fsprogs("debugfs", "-R", "cat /bin/lua", disk).decode() == OLD


def test_a_full_disk_of_the_first_release_runs_our_programs(boot, first_release_disk, tmp_path):
    (tmp_path / "large").write_bytes(b"x" * DISK_BYTES)
    crumbs = [f"write {tmp_path / 'old'} /root/{number}" for number in range(4)]
    edit(first_release_disk, f"write {tmp_path / 'large'} /root/large", *crumbs)
    guest = boot(disk=first_release_disk)
    assert guest.check(f"{LUA}; cd /usr/lib/tcc/include && cd .. && pwd -P") == "42\n/usr/lib/tcc\n"
    assert guest.run("touch /usr/lib/tcc/new").status == 1
    assert "No space left" in guest.run("echo >>/bin/lua").errors
    assert guest.check(f"{LUA}; ls -a /bin | grep -c draft || true") == "42\n0\n"


def test_a_new_disk_holds_no_program(tmp_path):
    disk = new_root_disk(tmp_path)
    for folder in ("/bin", "/sbin", "/usr/lib"):
        assert b"/100" not in e2fsprogs("debugfs", "-R", f"ls -p {folder}", disk)
    assert b"root:x:0:0" in e2fsprogs("debugfs", "-R", "cat /etc/passwd", disk)


CHANGES = {
    "append": (
        "echo '/* x */' >>/usr/include/errno.h",
        "tail -n 1 /usr/include/errno.h",
        "/* x */",
    ),
    "overwrite": ("echo a >/etc/services", "cat /etc/services", "a"),
    "truncate": ("truncate -s 2 /usr/include/stdio.h", "cat /usr/include/stdio.h", "/*"),
    "replace": ("ln -sf /bin/echo /bin/awk", "readlink /bin/awk", "/bin/echo"),
    "install": ("cp /bin/lua /l && mv /l /bin/tcc", "tcc -e 'print(1)'", "1"),
    "rename": ("mv /bin/sqlite3 /root/sql", "/root/sql :memory: 'select 2'", "2"),
    "link": ("ln /bin/bzip2 /root/bz", "stat -c %h /bin/bzip2", "2"),
    "mode": ("chmod 750 /bin/make; chown 7:8 /bin/make", "stat -c '%a %u %g' /bin/make", "750 7 8"),
    "time": ("touch -d @5 /bin/speedtest1", "stat -c %Y /bin/speedtest1", "5"),
    "owner of a link": ("chown -h 9 /bin/cc", "stat -c '%u %F' /bin/cc", "9 symbolic link"),
}


def test_each_kind_of_change_to_a_file_of_the_release_lasts(boot, tmp_path):
    disk = new_root_disk(tmp_path)
    wanted = {name: result for name, (_, _, result) in CHANGES.items()}

    def results(guest):
        return {name: guest.check(look).strip() for name, (_, look, _) in CHANGES.items()}

    guest = boot(disk=disk)
    size = int(guest.check("wc -c </usr/include/errno.h"))
    for change, _, _ in CHANGES.values():
        guest.check(change)
    assert results(guest) == wanted
    guest.power_off()
    assert_clean(disk)
    guest = boot(disk=disk)
    assert results(guest) == wanted
    assert int(guest.check("wc -c </usr/include/errno.h")) == size + len("/* x */\n")
    assert guest.check("make --version").startswith("GNU Make")
    guest.power_off()
    # Its contents are still the release's, so a later one will bring its own.
    assert e2fsprogs("debugfs", "-R", "cat /bin/make", disk) == b""


def test_a_removed_file_of_the_release_is_back_at_the_next_boot(boot, tmp_path):
    disk = new_root_disk(tmp_path)
    guest = boot(disk=disk)
    guest.check("echo broken >/bin/lua; exec 3</bin/awk; rm /bin/lua /bin/awk; head -c 4 <&3")
    assert guest.check("ls /bin | grep -cx -e lua -e awk || true") == "0\n"
    assert guest.run("test -e /bin/lua || test -e /bin/awk").status == 1
    guest.power_off()
    assert boot(disk=disk).check(f"{LUA} | awk '{{ print $1 + 1 }}'") == "43\n"


def test_chmod_leaves_a_file_of_etc_whole_on_the_disk(boot, tmp_path):
    disk = new_root_disk(tmp_path)
    guest = boot(disk=disk)
    guest.check("chmod 640 /etc/passwd; chown 0:5 /etc/passwd")
    guest.power_off()
    assert b"root:x:0:0" in e2fsprogs("debugfs", "-R", "cat /etc/passwd", disk)
    assert boot(disk=disk).check("stat -c '%a %g' /etc/passwd") == "640 5\n"


def test_a_stand_in_that_is_made_immutable_guards_the_releases_file(boot, tmp_path):
    disk = new_root_disk(tmp_path)
    guest = boot(disk=disk)
    guest.check("chmod 700 /bin/lua")
    guest.power_off()
    edit(disk, "set_inode_field /bin/lua flags 0x10")
    guest = boot(disk=disk)
    assert guest.check(LUA) == "42\n"
    for command in ("rm /bin/lua", "echo >>/bin/lua", "chmod 755 /bin/lua"):
        assert guest.run(command).status != 0, command


def test_descriptors_locks_and_mappings_follow_a_file_to_its_copy(boot):
    guest = boot()
    for case in ("locks_and_mappings", "attributes"):
        guest.check(f"{guest.program('follow_copy')} {case}")


def test_a_user_cannot_change_the_release_and_nobody_can_move_its_folders(guest):
    for command in ("echo >>/bin/lua", "rm -f /bin/lua", "chmod 777 /bin/lua", "mv /bin/lua /tmp"):
        assert guest.run(f"su user -c '{command}'").status != 0, command
    for command in ("mv /usr/include /usr/other", "rmdir /sbin"):
        assert "busy" in guest.run(command).errors
    assert guest.check(f"{LUA}; stat -c %a /bin/lua") == "42\n755\n"

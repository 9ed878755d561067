"""A user who crashes a component again and again is cut off from it, and nobody else is."""

import re
from dataclasses import replace

from harness.components import start_cases
from riffle.guest.shares import Share
from riffle.images.archive import Kind, members_of, pack
from riffle.paths import BUILDS, IMAGES

REFUSED = "-13"
ADD_USER = "echo other:x:1001:1001::/:/bin/sh >>/etc/passwd"


def test_the_third_crash_cuts_a_user_off_until_its_time_is_up_or_root_relents(boot):
    guest = boot()
    start_cases(guest)
    ask = guest.program("ask_cases")

    def answers(user, requests):
        words = guest.check(f"su {user} -c '{ask} {requests}'").split()
        return [it if it in ("died", REFUSED) else "answered" for it in words]

    guest.check(ADD_USER)
    assert answers("root", "crash crash crash moves") == ["died"] * 3 + ["answered"]
    guest.check("service restart cases")
    assert answers("other", "crash") == ["died"]
    assert answers("user", "crash crash moves crash moves") == [
        "died",
        "died",
        "answered",
        "died",
        REFUSED,
    ]
    assert re.findall(r"user (\d+) crashed cases", guest.log) == ["1001", "1000", "1000", "1000"]
    assert "user 1000 is cut off from cases for 30 s" in guest.log
    assert answers("other", "moves") == answers("root", "moves") == ["answered"]
    guest.check("rerand rm cases kernel && service stop cases && service start cases")
    assert guest.run("su user -c 'service admit cases'").status != 0
    assert answers("user", "moves") == [REFUSED]

    guest.check("until dmesg | grep -q 'user 1000 may use cases again'; do sleep 2; done")
    assert answers("user", "moves crash moves") == ["answered", "died", REFUSED]
    assert "user 1000 is cut off from cases for 60 s" in guest.log
    guest.check("service admit cases")
    assert answers("user", "moves crash moves") == ["answered", "died", "answered"]


def with_brittle_uart(path):
    """A driver that a user can crash through tty; and net and hostfs may call it too."""
    members = []
    for member in members_of(IMAGES / "system.img"):
        contents = member.contents
        if (member.name, member.kind) == ("uart", Kind.BUILD):
            contents = (BUILDS / "brittle/build.o").read_bytes()
        elif member.name in ("net", "hostfs") and member.kind == Kind.MANIFEST:
            contents = contents.replace(b"calls ", b"calls uart ")
        members.append(replace(member, contents=contents))
    path.write_bytes(pack(members))
    return path


def test_who_crashes_a_driver_is_cut_off_from_the_servers_in_front_of_it(boot, tmp_path):
    (tmp_path / "share").mkdir(0o755)
    (tmp_path / "share/file").write_text("text\n")
    (tmp_path / "share/file").chmod(0o644)
    shares = [Share(tmp_path / "share", "/share")]
    guest = boot(system_image=with_brittle_uart(tmp_path / "system.img"), shares=shares)
    use = guest.program("use_servers")
    guest.check(f"{ADD_USER} && chmod 666 /dev/console")
    all_work = "socket ok\nterminal ok\nshare ok\nopen file ok\ndisk ok\n"

    def uses(user):
        return guest.check(f"su {user} -c {use} </share/file")

    assert uses("user") == all_work
    guest.check(
        "until dmesg | grep -q 'user 1000 is cut off from uart'; do"
        "  su user -c 'printf ! >/dev/console'; echo >/dev/console; done"
    )
    assert uses("user").splitlines() == [
        "socket Permission denied",
        "terminal I/O error",
        "share Permission denied",
        "open file Permission denied",
        "disk ok",
    ]
    assert uses("other") == uses("root") == all_work
    guest.check("service admit uart")
    assert uses("user") == all_work

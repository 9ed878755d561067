"""Files that people edit mean the same however an editor saved them, or the fault is named."""

import pytest

PASSWD = "root:x:0:0:root:/root:/bin/sh\nada:x:1001:1001:Ada L:/tmp:/bin/sh\n"
GROUP = "root:x:0:\nada:x:1001:\nlab:x:500:bob,ada\n"
HABITS = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "tabs": lambda text: "".join(f"\t{line} \t\n" for line in text.splitlines()),
    "blank lines": lambda text: "\n \t\n# a note\n" + text.replace("\n", "\n\n"),
    "no last newline": str.rstrip,
}


@pytest.fixture
def accounts(guest):
    guest.check("cp -p /etc/passwd /etc/group .")
    yield guest
    guest.check("cp -p passwd group /etc; rm -f /etc/shadow")


@pytest.mark.parametrize("habit", HABITS)
def test_accounts_survive_an_editor(accounts, habit):
    guest, save = accounts, HABITS[habit]
    guest.write("/etc/passwd", save(PASSWD))
    guest.write("/etc/group", save(GROUP))
    shadow = guest.check("echo word | passwd && cat /etc/shadow")
    guest.write("/etc/shadow", save(shadow), 0o600)
    result = guest.run("su ada -c 'id; su -c id'", stdin=b"word\n")
    assert (result.status, result.errors) == (0, "")
    assert result.output.splitlines() == [
        "uid=1001(ada) gid=1001(ada) groups=1001(ada),500(lab)",
        "uid=0(root) gid=0(root) groups=0(root)",
    ]
    assert guest.check("echo new | passwd && grep -c root /etc/shadow") == "1\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("eve:x:1002:1002:/tmp:/bin/sh", "it has too few fields"),
        ("eve:x:1002:1002::/tmp:/bin/sh:", "it has too many fields"),
        ("eve:x::1002::/tmp:/bin/sh", "an ID is not a number"),
        ("eve:x:1002:staff::/tmp:/bin/sh", "an ID is not a number"),
        ("# a note\reve:x:1002:1002::/tmp:/bin/sh", "it has a carriage return inside"),
        ("e\0v\0e\0", "it has a NUL byte"),
    ],
)
def test_a_damaged_account_is_named(accounts, line, cause):
    accounts.write("/etc/passwd", f"{PASSWD}\n{line}\n")
    result = accounts.run("su eve -c id")
    assert (result.status, result.output) == (1, "")
    assert result.errors.startswith(f"/etc/passwd:4: ignored this line: {cause}")


@pytest.fixture
def names(guest):
    guest.check("cp -p /etc/hosts /etc/services .")
    yield guest
    guest.check("cp -p hosts services /etc; rm -f /etc/hostname")


@pytest.mark.parametrize("habit", HABITS)
def test_names_survive_an_editor(names, habit):
    guest, save = names, HABITS[habit]
    guest.write("/etc/hosts", save("10.1.2.3 first\n::1 last\n10.4.5.6 other last # a note\n"))
    guest.write("/etc/services", save("first 11/tcp\nother 22/tcp last\n"))
    guest.write("/etc/hostname", save("pump\n"))
    result = guest.run(f"{guest.program('look_up')} first last; uname -n")
    assert (result.output, result.errors) == ("10.1.2.3 11\n10.4.5.6 22\npump\n", "")


@pytest.mark.parametrize(
    ("file", "line", "cause"),
    [
        ("hosts", "10.1.2.3", "it needs both a name and a number"),
        ("hosts", "pump 10.1.2.3", "it must start with an address"),
        ("services", "pump 80", "its second word must be a port and a protocol"),
        ("services", "pump 65536/tcp", "its second word must be a port and a protocol"),
    ],
)
def test_a_damaged_name_is_named_and_the_next_counts(names, file, line, cause):
    for name, good in (("hosts", "10.4.5.6 pump"), ("services", "pump 22/tcp")):
        names.write(f"/etc/{name}", f"\n{line * (name == file)}\n{good}\n")
    result = names.run(f"{names.program('look_up')} pump")
    assert result.output == "10.4.5.6 22\n"
    assert result.errors.startswith(f"/etc/{file}:2: ignored this line: {cause}")


def test_a_host_name_in_utf_16_is_ignored_aloud(names):
    names.write("/etc/hostname", "p\0u\0m\0p\0")
    result = names.run("uname -n")
    assert result.output == "riffle\n"
    assert result.errors.startswith("/etc/hostname:1: ignored this file: it has a NUL byte")

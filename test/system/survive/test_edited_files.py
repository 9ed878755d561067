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

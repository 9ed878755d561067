"""su and passwd."""

import pytest

from harness.placements import is_placed_afresh

# The first test vector of "Unix crypt using SHA-256 and SHA-512".
PASSWORD = "Hello world!"
HASH = (
    "$6$saltstring$svn8UoSVapNtMuq1ukKS4tPQd8iKwSMHWjl/O817G3uBnIFNjnQJuesI68u4OTLiBFdcbYEdFCoEOfaS"
    "35inz1"
)


@pytest.fixture(autouse=True)
def no_passwords_afterwards(guest):
    yield
    guest.check("rm -f /etc/shadow")


def as_root_from_user(guest, typed):
    return guest.run("su user -c \"su -c 'id -u; id -ru; cat'\"", stdin=typed.encode())


def test_root_becomes_anybody_for_good(guest):
    assert guest.check("su user -c 'id -u; id -ru; id -G; echo $USER'").split() == [
        *["1000"] * 3,
        "user",
    ]
    output = guest.check("SECRET=1 TERM=dumb su - user -c 'echo :$SECRET:$TERM:$PWD'")
    assert output.splitlines()[-1] == "::dumb:/home/user"
    assert guest.check("stat -c '%U %a' /home /home/user") == "root 755\nuser 700\n"
    assert guest.run("su user -c 'ls /root'").status == 1
    assert guest.run("su nosuchuser").errors == "su: there is no user named 'nosuchuser'\n"


def test_others_need_the_password(guest):
    assert as_root_from_user(guest, "\n").status == 1
    guest.write("/etc/shadow", f"rootless:x\nroot:{HASH}:19000::::::\n", 0o600)
    assert as_root_from_user(guest, f"{PASSWORD}\nrest").output == "0\n0\nrest"
    for wrong in ("Hello world\n", PASSWORD, "x" * 300 + "\n"):
        result = as_root_from_user(guest, wrong)
        assert (result.status, result.output) == (1, "")


def test_an_empty_or_locked_hash_admits_nobody(guest):
    for stored in ("", "*"):
        guest.write("/etc/shadow", f"root:{stored}\n", 0o600)
        assert as_root_from_user(guest, f"{stored}\n").status == 1


def test_passwd_sets_one_password_and_keeps_the_others(guest):
    guest.check("echo old | passwd; echo hers | passwd user; echo new | passwd root")
    assert guest.check("stat -c %a /etc/shadow; cut -d: -f1 /etc/shadow") == "600\nroot\nuser\n"
    assert as_root_from_user(guest, "new\n").output == "0\n0\n"
    assert guest.run("echo mine | su user -c passwd").errors == "passwd: only root may\n"


def test_su_is_placed_afresh(guest):
    assert is_placed_afresh(guest, "su")

"""Keeps an emulator with a writable share from making files that confer rights on the host.

hostfs never asks for a device node, a set-ID bit, another owner or an extended attribute. But the
guest is not trusted, and QEMU does as it is asked, so the host's kernel is told to refuse those.
"""

import ctypes
import errno
import os
import resource
import stat
from collections.abc import Callable, Iterator, Sequence

from riffle.errors import STATUS_SYSTEM_FAILED, RiffleError
from riffle.guest.shares import Share

# Of <seccomp.h>.
ALLOW = 0x7FFF0000
REFUSE = 0x00050000 | errno.EPERM
MASKED_EQUAL = 7
UNKNOWN_CALL = -1

PR_CAPBSET_DROP = 24
CAP_FSETID = 4  # with it, a set-ID program that is overwritten stays set-ID
ID_BITS = 32
TYPE_BITS = 0o170000

# Which argument of each call is the mode, and which is the user, whom the group follows.
MODE_ARGUMENTS = {
    **dict.fromkeys(("chmod", "fchmod", "creat", "mknod"), 1),
    **dict.fromkeys(("fchmodat", "fchmodat2", "open", "mknodat"), 2),
    "openat": 3,
}
USER_ARGUMENTS = {"chown": 1, "fchown": 1, "lchown": 1, "fchownat": 2}
ATTRIBUTE_CALLS = [
    f"{prefix}{verb}xattr" for prefix in ("", "l", "f") for verb in ("set", "remove")
]


class Condition(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("comparison", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


def _refusals() -> Iterator[tuple[str, Condition | None]]:
    for call, mode in MODE_ARGUMENTS.items():
        for bit in (stat.S_ISUID, stat.S_ISGID):
            yield call, Condition(mode, MASKED_EQUAL, bit, bit)
        if call.startswith("mknod"):
            for kind in (stat.S_IFCHR, stat.S_IFBLK):
                yield call, Condition(mode, MASKED_EQUAL, TYPE_BITS, kind)
    # An ID that has all its bits changes nothing, and QEMU passes that for each new file.
    for call, user in USER_ARGUMENTS.items():
        for argument in (user, user + 1):
            for shift in range(ID_BITS):
                yield call, Condition(argument, MASKED_EQUAL, 1 << shift, 0)
    for call in ATTRIBUTE_CALLS:
        yield call, None


def _filter() -> Callable[[], None]:
    """Return what subjects the calling process to the refusals."""
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        message = "a writable share needs libseccomp: run `apt-get install libseccomp2`"
        raise RiffleError(message, STATUS_SYSTEM_FAILED) from None
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(ALLOW))
    for call, condition in _refusals():
        number = library.seccomp_syscall_resolve_name(call.encode())
        conditions = (0, None) if condition is None else (1, ctypes.byref(condition))
        if number != UNKNOWN_CALL and library.seccomp_rule_add_array(
            rules, REFUSE, number, *conditions
        ):
            raise RiffleError(f"libseccomp refused a rule for {call}", STATUS_SYSTEM_FAILED)
    prctl = ctypes.CDLL(None).prctl

    def load() -> None:
        keeps_bits = os.geteuid() == 0 and prctl(PR_CAPBSET_DROP, CAP_FSETID, 0, 0, 0) != 0
        if keeps_bits or library.seccomp_load(rules) != 0:
            raise PermissionError

    return load


def confinement(shares: Sequence[Share]) -> Callable[[], None]:
    """Return what the emulator's process does before it executes."""
    load_filter = _filter() if any(share.writable for share in shares) else None

    def confine() -> None:
        if shares:
            # Each file that is open in the guest is open in the emulator.
            _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        if load_filter:
            load_filter()

    return confine

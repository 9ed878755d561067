"""Random calls, from an ordinary user and from a component, harm nothing and leave nothing behind.

RIFFLE_FUZZ_CALLS and RIFFLE_FUZZ_SEED make a longer run, or another.
"""

import json
import os
from collections import Counter

import pytest

from harness.components import moves, status
from harness.guest import MODEL, TIMEOUT_SECONDS
from riffle.attest import keys
from riffle.paths import BUILD

CALLS = int(os.environ.get("RIFFLE_FUZZ_CALLS", "40000"))
SEED = int(os.environ.get("RIFFLE_FUZZ_SEED", "1"))
WARM_UP_CALLS = 5000
SLOWEST_CALLS_A_SECOND = 200
MEMORY = 128 << 20  # little, so that calls run out of it
# Pipes' buffers and tmpfs's records stay once used, and each layout has another size.
FRAMES_THAT_MAY_STAY = 512
# Closed connections stay in TIME_WAIT. Only a run that was asked for waits, and so counts net's.
TIME_WAIT_SECONDS = 35 if "RIFFLE_FUZZ_CALLS" in os.environ else 0
KERNEL, RM, VM, PM, VFS, ATTEST = 0, 1, 2, 3, 4, 15
SECRET = "d7" * keys.KEY_BYTES  # FUZZ_SECRET_BYTE, which no answer may hold
HAS_ENGINE = MODEL == "riffle"

CLEAN_UP = "find /tmp /var/tmp -mindepth 1 -maxdepth 1 -exec rm -rf {} +"
# Fills ext2's cache and pm's templates, which would else seem to leak.
WARM_UP = "dd if=/dev/zero of=/var/tmp/big bs=1M count=24 && /bin/true && sync"
# pm keeps the last 32 files that ran, out-of-date ones too. So these push out whatever a run left.
FLUSH_TEMPLATES = "for i in $(seq 32); do cp {} /var/tmp/new && /var/tmp/new; rm /var/tmp/new; done"
# init starts it anew for each command, and what it holds is counted too.
AWAIT_RELAY = "until ps | grep -q ' S .*attest-relay'; do sleep 0.1; done"


@pytest.fixture
def key(tmp_path):
    fields = {"format": keys.FORMAT, "version": keys.VERSION}
    (tmp_path / "key").write_text(json.dumps({**fields, "memory": SECRET, "path_secret": SECRET}))
    return tmp_path / "key"


def fuzz(guest, role, seed, calls):
    """Return how many different requests of each endpoint succeeded."""
    offer = "attest-offer /bin/true & " * HAS_ENGINE
    command = f"{offer}{guest.program('fuzz_calls')} {role} {seed} {calls}"
    output = guest.check(command, timeout=TIMEOUT_SECONDS + calls / SLOWEST_CALLS_A_SECOND)
    return Counter(int(line.split()[0]) for line in output.splitlines())


def holdings(guest):
    """What each component has on its heap, what the file systems hold, and the free frames."""
    guest.check(f"rerand every off; service stop fuzzer; {CLEAN_UP}")
    guest.check(FLUSH_TEMPLATES.format(guest.program("free_memory")))
    guest.check(f"{guest.program('free_memory')}; rerand log; mount")
    guest.check(f"sleep {TIME_WAIT_SECONDS}")
    left_out = {"fuzzer"} if TIME_WAIT_SECONDS else {"fuzzer", "net"}
    names = [name for name in status(guest) if name not in left_out]
    # vm makes its record of a component's heap only when that is first used, as it is in a move.
    guest.check(f"{AWAIT_RELAY}; rerand net {' '.join(names * 2)}")
    objects = {move["name"]: move["objects"] for move in moves(guest)[-len(names) :]}
    return objects, guest.check("mount"), int(guest.check(guest.program("free_memory")))


@pytest.mark.parametrize("role", ["user", "component"])
def test_random_calls_do_no_harm(boot, key, role):
    # With no card, an address that the fuzzer makes up leads nowhere.
    guest = boot("rerand=100ms", memory=MEMORY, network="none", attest_key=key)
    guest.put(BUILD / "test/fuzz/guest/fuzzer.component", "/root/fuzzer.component")
    start = "rerand every 20ms" + ("; service start ./fuzzer.component" * (role == "component"))
    guest.check(f"{WARM_UP}; {start}")
    fuzz(guest, role, SEED + 1, WARM_UP_CALLS)
    objects, files, frames = holdings(guest)
    before = status(guest)

    guest.check(start)
    reached = fuzz(guest, role, SEED, CALLS)
    after = status(guest)
    after.pop("fuzzer", None)
    moved = sum(row["generation"] - before[name]["generation"] for name, row in after.items())
    assert moved > 0
    assert [name for name, row in after.items() if row["restarts"] or row["rollbacks"]] == []
    objects_now, files_now, frames_now = holdings(guest)
    print(f"{moved} moves, {frames - frames_now} frames fewer, requests that worked: {reached}")
    assert objects_now == objects
    assert files_now == files
    assert frames - frames_now < FRAMES_THAT_MAY_STAY
    if role == "user":
        # A fuzzer whose every call is refused at the door would find nothing.
        wanted = {KERNEL: 5, RM: 2, VM: 4, PM: 20, VFS: 32, ATTEST: 6 + HAS_ENGINE}
        assert all(reached[endpoint] >= count for endpoint, count in wanted.items()), reached


def test_a_lock_leaves_nothing_on_a_file_that_stays_open(boot, key):
    guest = boot("rerand=off", attest_key=key)
    program = guest.program("lock_and_leave")
    guest.check(
        f"{AWAIT_RELAY}; exec 3</etc/passwd; rerand vfs; {program} /etc/passwd; rerand vfs; true"
    )
    before, after = (move["objects"] for move in moves(guest))
    assert after == before

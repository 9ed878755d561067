"""A second after memory is freed, its bytes are nowhere in RAM."""

from dataclasses import replace

from harness.guest import MODEL, TIMEOUT_SECONDS
from riffle.attest import keys
from riffle.audit.examination import booted
from riffle.audit.observation import memory_after, run
from riffle.guest.machine import Configuration, time_limit

SMALL = Configuration(MODEL, memory=96 << 20, boot_options=["rerand=off"])
# The secret is put together in the guest, so that no command or buffer of the harness holds it.
MAKE_SECRET = 'lua -e \'io.write(("ter" .. 6 * 7 .. "ces"):reverse():rep(1000000))\''
SECRET = b"sec24ret" * 512


def test_a_programs_and_a_files_pages_are_wiped():
    with time_limit(TIMEOUT_SECONDS), booted(SMALL) as (machine, qmp):
        assert any(memory_after(machine, qmp, f"{MAKE_SECRET} >/tmp/secret").find(SECRET))
        assert not any(memory_after(machine, qmp, "rm /tmp/secret").find(SECRET))


def test_moves_of_attest_leave_no_copy_of_the_key(tmp_path):
    key = keys.KeyFile(tmp_path / "key")
    keys.generate(key.path)
    with time_limit(TIMEOUT_SECONDS), booted(replace(SMALL, attest_key=key.path)) as (machine, qmp):
        run(machine, "until ps | grep -q ' attest-relay$'; do sleep 0.1; done")  # it has the key
        # The lowest frames are used first, so an instance above the file's is not overwritten.
        run(machine, "head -c 8000000 /dev/zero >/tmp/low && rerand attest && rm /tmp/low")
        memory = memory_after(machine, qmp, "rerand attest")
    assert len(list(memory.find(key.memory))) == len(["the kernel's", "attest's"])

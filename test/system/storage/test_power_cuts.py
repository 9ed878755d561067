"""Kills the emulator while it writes. Whatever the guest had said was safe must be there.

RIFFLE_TEST_POWER_CUTS sets how many cuts are made, all on one disk.
"""

import os
import random
import re
import time
from contextlib import closing
from pathlib import Path

import pytest

from harness.disks import assert_consistent, new_root_disk
from harness.guest import TIMEOUT_SECONDS
from riffle.guest import session
from riffle.guest.machine import Machine, emulator_command, time_limit

POWER_CUTS = int(os.environ.get("RIFFLE_TEST_POWER_CUTS", "10"))
LONGEST_RUN_SECONDS = 0.3
LONGEST_SILENCE_SECONDS = 0.02

# Three writers. Two report each thing once it is synced, and one keeps the journal busy. A row's
# size, and a file's bytes, follow from its number.
WORKLOAD = r"""
    exec >&2; rm -rf files churn; mkdir files churn
    while :; do cp -r /etc /bin/sh churn; rm -r churn/*; done &
    for n in $(seq 9999); do
        seq $n 9999 | dd of=files/$n bs=16k conv=fsync status=none && echo file $n || exit
    done &
    yes "INSERT INTO rows SELECT n, randomblob(n * 997 % 9000)
         FROM (SELECT coalesce(max(id), 0) + 1 AS n FROM rows);
         SELECT 'row ' || max(id) FROM rows;" | sqlite3 -bail rows.db
"""
SCHEMA = "CREATE TABLE rows(id INTEGER PRIMARY KEY, body); CREATE INDEX sizes ON rows(length(body))"


class PowerCutError(Exception):
    pass


class Listener:
    """Notes the writers' reports, and picks a moment after both have made one."""

    def __init__(self, moments):
        self.moments, self.text, self.deadline = moments, b"", None

    def last(self, kind):
        return max(map(int, re.findall(rb"%s (\d+)\n" % kind, self.text)), default=0)

    def __call__(self, more):
        self.text += more
        if self.deadline is None and self.last(b"file") and self.last(b"row"):
            self.deadline = time.monotonic() + self.moments.uniform(0, LONGEST_RUN_SECONDS)
        if self.deadline is not None and time.monotonic() >= self.deadline:
            time.sleep(self.moments.uniform(0, LONGEST_SILENCE_SECONDS))
            raise PowerCutError
        return more


def write_until_cut(configuration, moments):
    listener = Listener(moments)
    with (
        closing(Machine(configuration, emulator_command(configuration.model))) as machine,
        Path(os.devnull).open("r+b") as nothing,
        time_limit(TIMEOUT_SECONDS),
        machine.explaining_failure(),
    ):
        session.greet(machine.channel)
        streams = session.Streams(*[nothing.fileno()] * 3, errors_filter=listener)
        try:
            session.execute(machine.channel, WORKLOAD, streams)
        except PowerCutError:
            return listener.last(b"file"), listener.last(b"row")
    pytest.fail(f"the writers stopped: {listener.text[-500:]}")


def test_synced_files_and_committed_rows_survive(boot, tmp_path):
    seed = random.getrandbits(32)
    print(f"seed {seed}")
    moments = random.Random(seed)
    disk = new_root_disk(tmp_path)
    guest = boot(disk=disk)
    guest.check(f"sqlite3 rows.db '{SCHEMA}'")
    guest.power_off()
    for cut in range(POWER_CUTS):
        files, rows = write_until_cut(guest.configuration, moments)
        print(f"cut {cut}: {files} files, {rows} rows")
        guest.check(f"for n in $(seq {files}); do seq $n 9999 | cmp - files/$n || exit; done")
        whole = f"SELECT count(*) FROM rows WHERE id <= {rows} AND length(body) >= id * 997 % 9000"
        assert guest.check(f"sqlite3 rows.db 'PRAGMA integrity_check; {whole}'") == f"ok\n{rows}\n"
        assert "journal has been replayed" in guest.log
        guest.power_off()
        assert_consistent(disk)

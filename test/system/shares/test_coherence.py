"""A share is live: each side sees at once what the other has done, while all components move."""

import os
import subprocess
import threading
from pathlib import Path

import pytest

from harness.c_tests import TEST_NAME
from harness.components import status
from harness.guest import TIMEOUT_SECONDS, Guest
from riffle.guest.shares import Share

NAMES = TEST_NAME.findall(Path(__file__).with_name("on_share.c").read_text())
POLL_SECONDS = 0.002


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    return tmp_path_factory.mktemp("shares")


@pytest.fixture(scope="module")
def sharing(top):
    shares = [Share(top / name, f"/{name}", writable=True) for name in ("work", "questions")]
    for share in shares:
        share.host.mkdir()
    guest = Guest("inspect=on", "rerand=100ms", shares=shares)
    yield guest
    guest.power_off()


def answer_questions(questions, folder, is_over):
    """Run what on_share.c's `host` asks for."""
    while not is_over.wait(POLL_SECONDS):
        if (questions / "question").exists():
            command = (questions / "question").read_text()
            (questions / "question").unlink()
            result = subprocess.call(["sh", "-ec", command], cwd=folder, timeout=TIMEOUT_SECONDS)
            (questions / "draft").write_text(str(result))
            (questions / "draft").rename(questions / "answer")


@pytest.mark.parametrize("name", NAMES)
def test_in_c(sharing, top, name):
    folder = top / "work" / name
    folder.mkdir()
    (top / "questions" / "answer").unlink(missing_ok=True)
    is_over = threading.Event()
    host = threading.Thread(target=answer_questions, args=(top / "questions", folder, is_over))
    host.start()
    try:
        output = sharing.check(f"cd /work/{name}; exec {sharing.program('on_share')} {name}")
    finally:
        is_over.set()
        host.join()
    assert output == f"passed: {name}\n"


def test_bytes_survive_the_round_trip_and_programs_run(sharing, top):
    data = os.urandom(3_000_001)
    (top / "work" / "in").write_bytes(data)
    sharing.check("cd /work; cp in /tmp/copy; dd if=/tmp/copy of=out bs=1M; cp /bin/sh sh")
    assert (top / "work" / "out").read_bytes() == data
    assert sharing.check("/work/sh -c 'echo ran'") == "ran\n"
    assert all(row["rollbacks"] == 0 for row in status(sharing).values())


def test_a_program_that_changes_in_place_is_loaded_again(boot, tmp_path):
    """With the guest's clock ahead, the file looks old enough for pm to keep a copy."""
    guest = boot(shares=[Share(tmp_path, "/shared", writable=True)])
    guest.check("cp /bin/sh /shared; date -s @$(($(date +%s) + 3600))")
    assert "not found" in guest.run("/shared/sh -c missing").errors
    program = tmp_path / "sh"
    before = program.stat()
    program.write_bytes(program.read_bytes().replace(b"not found", b"NOT FOUND"))
    os.utime(program, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "NOT FOUND" in guest.run("/shared/sh -c missing").errors


def test_a_file_that_is_being_replaced_always_opens(sharing, top):
    file, draft = top / "work" / "replaced", top / "work" / "draft"
    file.write_text("whole\n")
    is_over = threading.Event()

    def replace():
        while not is_over.wait(POLL_SECONDS):
            draft.write_text("whole\n")
            draft.rename(file)

    host = threading.Thread(target=replace)
    host.start()
    try:
        output = sharing.check(
            "for i in $(seq 300); do read line </work/replaced || exit; echo $line; done"
        )
    finally:
        is_over.set()
        host.join()
    assert output == "whole\n" * 300

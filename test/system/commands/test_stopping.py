"""However a run ends, the disk is clean, or the status is 125 and the message says why not."""

import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness.disks import assert_clean, e2fsprogs, new_root_disk
from harness.guest import TIMEOUT_SECONDS
from harness.processes import RIFFLE, started

MIB = 1 << 20
POLL_SECONDS = 0.01


def emulator_of(process):
    return int(Path(f"/proc/{process}/task/{process}/children").read_text().split()[-1])


def fail_writes(emulator):
    resource.prlimit(emulator, resource.RLIMIT_FSIZE, (0, 0))


def await_output(process, text):
    while text not in (line := process.stdout.readline()):
        assert line


@pytest.mark.parametrize("mode", ["exec", "shell"])
def test_a_failed_last_write_back_is_reported(tmp_path, mode):
    disk = new_root_disk(tmp_path)
    options = ["--exec", "sh"] * (mode == "exec")
    with started("run", "--disk", disk, *options, stderr=subprocess.PIPE) as process:
        process.stdin.write(b"echo new >file; sync; echo $((6 * 7))\n")
        process.stdin.flush()
        await_output(process, b"42")
        fail_writes(emulator_of(process.pid))
        errors = process.communicate(b"poweroff\n")[1].decode()
    assert process.returncode == 125
    assert errors.startswith(f"riffle: could not write {disk}: File too large")


def test_the_guest_itself_reports_a_failed_write_back(boot, tmp_path, monkeypatch):
    monkeypatch.setattr("riffle.guest.monitor.Monitor._note", lambda *_: None)
    guest = boot(disk=new_root_disk(tmp_path))
    guest.check("sync")
    fail_writes(emulator_of(os.getpid()))
    with pytest.raises(pytest.fail.Exception, match=r"^the root disk was not written back"):
        guest.power_off()


FILL = "dd if=/dev/zero of=file bs=1M count=8; sync"


@pytest.mark.parametrize(
    ("size", "words"),
    [("4M", ["run", "--exec", FILL]), ("4M", ["run"]), ("300K", ["map", "-o", "map.html"])],
    ids=["exec", "shell", "map"],
)
def test_a_full_temporary_folder_is_named(tmp_path, size, words):
    namespace = ["unshare", "--user", "--map-root-user", "--mount"]
    if subprocess.call([*namespace, "true"]) != 0:
        pytest.skip("a small file system needs a user namespace")
    small = tmp_path / "small"
    small.mkdir()
    script = f'mount -t tmpfs -o size={size} none "$0" && TMPDIR=$0 exec "$@"'
    result = subprocess.run(
        [*namespace, "sh", "-c", script, small, RIFFLE, *words],
        input=f"{FILL}\n".encode(),
        cwd=tmp_path,
        capture_output=True,
        timeout=TIMEOUT_SECONDS,
        check=False,
    )
    assert result.returncode == 125, result
    assert f"{small}: No space left on device" in result.stderr.decode()


def test_output_that_the_host_has_no_room_for_is_a_failure_of_the_system():
    with (
        Path("/dev/full").open("wb") as full,
        started("run", "--exec", "echo lost", stdout=full, stderr=subprocess.PIPE) as process,
    ):
        assert b"output: No space left on device" in process.communicate()[1]
    assert process.returncode == 125


def test_a_killed_emulator_is_no_success():
    with started("run", stderr=subprocess.PIPE) as process:
        await_output(process, b"Welcome")
        os.kill(emulator_of(process.pid), signal.SIGTERM)
        assert b"the emulator was killed" in process.communicate()[1]
    assert process.returncode == 125


def test_a_put_that_is_interrupted_keeps_whole_files_and_leaves_no_half_one(tmp_path):
    disk = new_root_disk(tmp_path, 512 * MIB)
    (tmp_path / "first").write_text("whole")
    (tmp_path / "large").write_bytes(b"x" * (256 * MIB))
    puts = ("--put", "first:/first", "--put", "first:/second", "--put", "large:/second")
    blocks = disk.stat().st_blocks
    # A background job of a script ignores SIGINT.
    options = {"cwd": tmp_path, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with started("run", "--disk", disk, *puts, "--exec", "true", **options) as process:
        while (disk.stat().st_blocks - blocks) * 512 < 4 * MIB:
            time.sleep(POLL_SECONDS)
        while process.poll() is None:  # as an impatient user does
            process.send_signal(signal.SIGINT)
            time.sleep(POLL_SECONDS)
    assert process.returncode in (128 + signal.SIGINT, -signal.SIGINT)
    (tmp_path / "large").unlink()
    assert_clean(disk)
    for name in ("first", "second"):
        assert e2fsprogs("debugfs", "-R", f"cat {name}", disk) == b"whole"
    assert b"riffle-put" not in e2fsprogs("debugfs", "-R", "ls", disk)


def test_a_time_out_during_a_put_is_a_time_out(riffle, tmp_path):
    disk = new_root_disk(tmp_path)
    endless = "/proc/self/pagemap:/root/large"
    result = riffle("run", "--disk", disk, "--timeout", "4", "--put", endless, "--exec", "true")
    assert (result.status, result.errors) == (124, "riffle: stopped the guest after 4 s\n")
    assert_clean(disk)


def test_a_get_that_is_interrupted_ends_without_the_rest_of_its_file(tmp_path):
    disk = new_root_disk(tmp_path)
    command = "head -c 8000000 /dev/zero >/large"
    with started(
        "run", "--disk", disk, "--exec", command, "--get", "/large:/dev/stdout"
    ) as process:
        assert process.stdout.read(1) == b"\0"
        process.terminate()
        assert len(process.communicate()[0]) < MIB
    assert process.returncode == 128 + signal.SIGTERM
    assert_clean(disk)


def test_a_hang_up_of_the_whole_job_at_the_shell_cuts_no_power(tmp_path):
    disk = new_root_disk(tmp_path)
    with started("run", "--disk", disk, start_new_session=True) as process:
        process.stdin.write(b"echo kept >/file; echo $((6 * 7))\n")
        process.stdin.flush()
        await_output(process, b"42")
        os.killpg(process.pid, signal.SIGHUP)
        assert process.wait() == 128 + signal.SIGHUP
    assert_clean(disk)
    assert e2fsprogs("debugfs", "-R", "cat file", disk) == b"kept\n"


def test_a_crash_of_the_channels_driver_that_loses_nothing_does_no_harm(boot):
    guest = boot("inspect=on")
    guest.check("sleep 0.3; service crash virtio-console; sleep 0.3")
    assert guest.check("cat", stdin=b"still here") == "still here"
    assert "restarted virtio-console" in guest.log


def test_bytes_that_the_channels_driver_lost_never_give_wrong_output(tmp_path):
    noise = random.Random(1).randbytes(4 * MIB)
    (tmp_path / "noise").write_bytes(noise)
    log = tmp_path / "log"
    log.touch()
    command = "dd if=noise bs=64k 2>/dev/null & sleep 2; service crash virtio-console; wait"
    options = ("--boot", "inspect=on", "--put", "noise:/root", "--log", log, "--exec", command)
    with started("run", *options, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        # Nobody reads yet, so the driver's buffers are full when it crashes.
        while "restarted virtio-console" not in log.read_text():
            time.sleep(POLL_SECONDS)
        output, errors = process.communicate()
    is_start_of_noise = noise.startswith(output)
    assert is_start_of_noise
    if len(output) < len(noise):
        assert process.returncode == 125
        assert b"broke when virtio-console was restarted" in errors

"""The serial terminal, typed at as a user would."""

import hashlib
import json
import subprocess

import pytest

from harness.console import PROMPT, Console
from harness.processes import RIFFLE
from riffle.paths import BUILD


@pytest.fixture(scope="module")
def console():
    helper = f"{BUILD / 'programs' / 'show_reads'}:/bin/show_reads"
    command = [RIFFLE, "run", "--put", helper, "--boot", "inspect=on"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes) as process:
        try:
            console = Console(process.stdin.fileno(), process.stdout.fileno())
            console.expect(PROMPT)
            console.run("saved=$(stty -g)")
            yield console
        finally:
            process.kill()


RUB = b"\b \b"
TYPING = {
    "lines": ("", b"ab\rc\r", [b"ab\n", b"c\n"], b"ab\r\nc\r\n"),
    "erase": ("", b"\x7fab\x7fc\r", [b"ac\n"], b"ab" + RUB + b"c\r\n"),
    "erase a wide character": ("", "aé\x7f\r".encode(), [b"a\n"], "aé\b \b\r\n".encode()),
    "erase a control": ("", b"\x02\x7f\r", [b"\n"], b"^B" + RUB * 2 + b"\r\n"),
    "erase a word": ("", b"a bc \x17d\r", [b"a d\n"], b"a bc " + RUB * 3 + b"d\r\n"),
    "erase the line": ("", b"ab\x15c\r", [b"c\n"], b"ab" + RUB * 2 + b"c\r\n"),
    "reprint": ("", b"ab\x12\r", [b"ab\n"], b"ab^R\r\nab\r\n"),
    "end of file": ("", b"ab\x04\x04c\r", [b"ab", b"", b"c\n"], b"abc\r\n"),
    "quote": ("-echo", b"\x16\x03\x16\x7f\r", [b"\x03\x7f\n"], b""),
    "only the newline": ("-echo echonl", b"secret\r", [b"secret\n"], b"\r\n"),
    "another line end": ("eol , -icrnl -echo", b"a\r,b\n", [b"a\r,", b"b\n"], b""),
    "raw": ("raw -echo min 5", b"\x03\x13\r\x7f\xff", [b"\x03\x13\r\x7f\xff"], b""),
    "no wait": ("-icanon min 0 time 0", b"", [b""], b""),
    "time-out": ("-icanon min 0 time 1", b"", [b""], b""),
    "time-out after a byte": ("-icanon min 9 time 1", b"a", [b"a"], b"a"),
}


@pytest.mark.parametrize(("settings", "keys", "reads", "echo"), TYPING.values(), ids=TYPING)
def test_typing(console, settings, keys, reads, echo):
    console.start(f"stty $saved {settings}; show_reads {len(reads)}; stty $saved")
    console.expect(b"ready")
    console.type(keys)
    shown = console.expect(PROMPT)
    assert shown == echo + b"<" + b"".join(read.hex().encode() + b";" for read in reads) + b">"


def test_output_is_translated(console):
    assert console.run(r"printf 'a\tb\n'") == b"a\tb\r\n"
    assert console.run(r"stty tab3 -onlcr; printf 'a\tb\n'; stty $saved") == b"a       b\n"


@pytest.mark.parametrize(("key", "status"), [(b"\x03", b"130"), (b"\x1c", b"131")])
def test_keys_end_the_foreground_job(console, key, status):
    console.start("show_reads 1")
    console.expect(b"ready")
    console.type(b"dropped" + key)
    console.expect(PROMPT)
    assert console.run("echo $?") == status + b"\r\n"


def test_no_key_of_a_burst_loses_its_signal(console):
    console.start("sh -c 'trap \"\" INT; exec show_reads 1'")
    console.expect(b"ready")
    console.type(b"\x03" * 500 + b"\x1c")
    console.expect(PROMPT)
    assert console.run("echo $?") == b"131\r\n"


def test_an_interrupt_stops_a_flood(console):
    console.start("yes")
    console.expect(rb"(y\r\n){2000}")
    console.type(b"\x03")
    console.expect(PROMPT)


def test_a_job_is_suspended_and_resumed(console):
    console.start("show_reads 1")
    console.expect(b"ready")
    console.type(b"\x1a")
    assert b"Stopped" in console.expect(PROMPT)
    console.run("bg; until jobs >jobs; grep -q 'tty input' jobs; do :; done")
    console.start("fg")
    console.expect(b"show_reads 1\r\n")
    console.type(b"a\r")
    assert console.expect(PROMPT) == b"a\r\n<610a;>"


def test_tostop_holds_a_background_writer(console):
    waiting = "while jobs >jobs; grep -q Running jobs; do :; done"
    assert b"42" not in console.run(f"stty tostop; /bin/echo $((6 * 7)) & {waiting}")
    assert b"42\r\n" in console.run("fg; stty $saved")


def test_output_resumes_after_a_pause(console):
    console.type(b"\x13echo $((6 * 7))\r\x11")
    assert console.expect(PROMPT) == b"echo $((6 * 7))\r\n42\r\n"


def test_a_new_size_is_signalled(console):
    shown = console.run("sh -c 'trap \"stty size\" WINCH; stty rows 33 cols 99; sleep 0.1'")
    assert b"33 99\r\n" in shown


def test_vi_edits_a_file(console):
    console.start("vi note")
    console.expect(b"note")
    console.type(b"ione\rtwo\x1b")
    console.expect(rb"- note \[Modified\]")
    console.type(b"kdd:wq\r")
    console.expect(PROMPT)
    assert console.run("cat note") == b"two\r\n"


@pytest.mark.parametrize("name", ["tty", "uart"])
def test_the_session_outlives_a_crash(console, name):
    # The first job is waiting for input by the time of the crash. The second starts before it.
    console.start(f"(sleep 0.3; service crash {name}; echo crashed) & show_reads 1; wait")
    console.expect(b"crashed\r\n")
    console.type(b"a\r")
    console.expect(b"<610a;>")
    console.expect(PROMPT)
    console.start(f"sh -c 'service crash {name}; show_reads 1'")
    console.expect(b"ready")
    console.type(b"\x03")
    console.expect(PROMPT)
    assert console.run("echo $?") == b"130\r\n"
    console.run("rerand status --json >status")
    status = json.loads(console.run("cat status"))
    assert [entry["restarts"] for entry in status if entry["name"] == name] == [2]


def test_the_settings_outlive_a_crash(console):
    settings = console.run("stty -echoe rows 41 cols 87; stty -g; stty size")
    console.start("service crash tty; sleep 0.3; echo crashed")
    console.expect(b"crashed\r\n" + PROMPT)
    assert console.run("stty -g; stty size; stty $saved") == settings


@pytest.mark.parametrize(("given", "used"), [("xterm-rare-kind", "xterm"), ("unknown", "vt100")])
def test_the_type_is_one_that_has_a_description(riffle, monkeypatch, given, used):
    monkeypatch.setenv("TERM", given)
    assert f"<{used}>" in riffle("run", stdin=b'echo "<$TERM>"; poweroff\n').output


def test_input_from_before_the_boot_and_output_at_power_off_are_whole(riffle):
    # More than the queues of tty and uart hold together, with a line that is longer than tty's.
    lines = "".join(f"line {number} of the pasted text\n" for number in range(300))
    text = lines + "x" * 5000 + "\n"
    script = f"sha256sum >sum <<'END'\n{text}END\nseq 2000; cat sum; poweroff\n"
    result = riffle("run", stdin=script.encode())
    digest = hashlib.sha256(text.encode()).hexdigest()
    assert result.status == 0
    assert "".join(f"{n}\r\n" for n in range(2, 2001)) + digest in result.output

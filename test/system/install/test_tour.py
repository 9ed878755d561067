"""Types the commands of docs/tour.md, in order, and compares what the page shows for each."""

import os
import re
import subprocess
from contextlib import ExitStack

import pytest

from harness.guest import MODEL, TIMEOUT_SECONDS
from riffle.building.build import cached_settings
from riffle.guest.machine import time_limit
from riffle.paths import ROOT

HOST, GUEST = "$ ", "riffle:/root# "
PAGE = (ROOT / "docs/tour.md").read_text()
FILE = re.compile(r"save this as `(\S+)`:\n\n```c\n(.*?)```", re.DOTALL)
LONG_NUMBER = r"(\b(?:0x)?(?=[a-f]*\d)[0-9a-f]{2,}\b)"


def steps():
    """Return the prompt, the command and the answer of each."""
    text = "".join(re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL))
    _, *parts = re.split(f"^({re.escape(HOST)}|{GUEST})(.*)\n", text, flags=re.MULTILINE)
    return list(zip(parts[::3], parts[1::3], parts[2::3], strict=True))


def fits(shown, answer):
    """A line of `...` stands for any lines. Within a line, it stands for any text."""
    pattern = ""
    for line in shown.splitlines():
        pieces = re.split(LONG_NUMBER, " ".join(line.split()))
        pieces[::2] = [re.escape(it).replace(re.escape("..."), ".*") for it in pieces[::2]]
        pieces[1::2] = ["(0x)?[0-9a-f]+"] * len(pieces[1::2])
        pattern += "(.*\n)*" if line == "..." else "".join(pieces) + "\n"
    lines = [" ".join(line.split()) + "\n" for line in answer.splitlines()]
    return re.fullmatch(pattern, "".join(lines)) is not None


def read_to_prompt(process):
    """Or to the end, when the machine is turned off."""
    text = b""
    while not text.endswith(GUEST.encode()) and (more := os.read(process.stdout.fileno(), 4096)):
        text += more
    return text.decode(errors="replace").removesuffix(GUEST)


def test_only_the_marked_differences_are_allowed():
    assert fits("at 0x1f00: 5 ...\n...\n", "at  0x2a: 5 bytes\r\nmore\r\n")
    for answer in ("at 0x2a: 6 bytes\n", "at zero: 5 bytes\n", "", "at 0x2a: 5 bytes\nerror\n"):
        assert not fits("at 0x1f00: 5 ...\n", answer)


def test_the_tour(tmp_path):
    settings = cached_settings()
    if MODEL != "riffle" or settings["RIFFLE_ASR"] != "ON" or settings["RIFFLE_WITHOUT"]:
        pytest.skip("the tour shows the default build on the default machine")
    (tmp_path / "tools").symlink_to(ROOT / "tools")
    for name, text in FILE.findall(PAGE):
        (tmp_path / name).write_text(text)
    assert {prompt for prompt, _, _ in steps()} == {HOST, GUEST}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with ExitStack() as stack:
        for prompt, command, shown in steps():
            with time_limit(TIMEOUT_SECONDS):
                if prompt == HOST:
                    shell = ["sh", "-c", f"exec {command}"]
                    process = stack.enter_context(subprocess.Popen(shell, cwd=tmp_path, **pipes))
                    stack.callback(process.kill)
                    answer = read_to_prompt(process)
                else:
                    os.write(process.stdin.fileno(), f"{command}\r".encode())
                    _echo, _, answer = read_to_prompt(process).partition("\n")
            assert fits(shown, answer), f"{prompt}{command}\n{answer}"

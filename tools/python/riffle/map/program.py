"""Records the layouts of an --asr program as it runs and moves. The guest tells only the seeds."""

import json
import shlex
from pathlib import Path

from riffle.attest import genuine
from riffle.errors import RiffleError
from riffle.guest import session, transfer
from riffle.guest.machine import Machine
from riffle.map.page import Generation

GUEST_PATH = "/tmp/mapped"
# Its input stays open, so one that reads keeps running. It has a layout once its exec is done.
SCRIPT = """
sleep 1000000 | {path} {arguments} >/dev/null 2>&1 &
until rerand layout --pid $! 2>/dev/null; do kill -0 $! 2>/dev/null || exit 1; sleep 0.05; done
for move in $(seq {moves}); do rerand --pid $! 2>&1 && rerand layout --pid $! 2>&1 || exit; done
"""


def record(machine: Machine, file: Path, arguments: str, count: int) -> list[Generation]:
    transfer.put(machine.channel, file, GUEST_PATH)
    words = shlex.join(arguments.split())
    script = SCRIPT.format(path=GUEST_PATH, arguments=words, moves=count - 1)
    status, output = session.capture(machine.channel, script)
    lines = output.decode(errors="replace").splitlines()
    if status != 0:
        refusal = lines[-1].partition("left alone: ")[2] if lines else ""
        raise RiffleError(
            f"{file} can't be moved: {refusal}"
            if refusal
            else f"{file} ended too soon; give it --arguments that keep it running"
        )
    contents = file.read_bytes()
    generations = []
    for seeds in map(json.loads, lines):
        moved = bytes.fromhex(seeds["code_seed"]) if seeds["generation"] else b""
        functions, objects = genuine.addresses(contents, bytes.fromhex(seeds["plan_seed"]), moved)
        generations.append(Generation(seeds["generation"], functions, objects, {}))
    return generations

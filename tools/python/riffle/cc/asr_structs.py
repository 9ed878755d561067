"""`riffle cc --asr-structs`. A layout must suit every file, and only the link sees them all.

So an object carries its preprocessed source and its options, in a section that no program keeps.
The link scans all of those sources, and then compiles each with the layouts that they agree on.
C++ is not compiled again. Its object carries its scan, which pins each struct that it has seen.
"""

import json
import os
import subprocess
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from riffle.cc.asr_options import AsrOptions
from riffle.cc.link_inputs import Object
from riffle.cc.link_progress import LinkProgress
from riffle.errors import RiffleError, say
from riffle.paths import BUILD

CLANG_PLUGIN = BUILD / "plugins" / "RiffleClang.so"
PASS_PLUGIN = BUILD / "plugins" / "RifflePasses.so"
SOURCE_SECTION = ".riffle.source"
FACTS_SECTION = ".riffle.facts"
SCAN = ("-Xclang", "-plugin", "-Xclang", "riffle-scan", "-c")
SOURCE_VERSION = 1
DEPENDENCY_OPTIONS_WITH_VALUE = ("-MF", "-MJ", "-MQ", "-MT")


def without_dependency_options(options: Sequence[str]) -> list[str]:
    kept = []
    remaining = iter(options)
    for option in remaining:
        if option in DEPENDENCY_OPTIONS_WITH_VALUE:
            next(remaining, None)
        elif not option.startswith(("-M", "-Wp,-M")):
            kept.append(option)
    return kept


def pack_source(preprocessed: bytes, options: Sequence[str], pins: Sequence[str]) -> bytes:
    """A line of JSON, then the source, compressed together."""
    header = {"version": SOURCE_VERSION, "options": options, "pins": pins}
    return zlib.compress(json.dumps(header).encode() + b"\n" + preprocessed)


class _CarriedSource:
    def __init__(self, carrier: Object, packed: bytes, stem: Path) -> None:
        try:
            line, _, source = zlib.decompress(packed).partition(b"\n")
            header = json.loads(line)
        except (zlib.error, ValueError):
            header = {}
        if header.get("version") != SOURCE_VERSION:
            raise RiffleError(
                f"{carrier.name}: its source is damaged, or of a later release; compile it again"
            )
        self.carrier = carrier
        self.options: list[str] = header["options"]
        self.pins: list[str] = header["pins"]
        self.source, self.facts, self.bitcode = map(stem.with_suffix, (".i", ".facts", ".bc"))
        self.source.write_bytes(source)


def _known_pins(wanted: set[str], facts: str) -> list[str]:
    """A missing struct is no error, since one CC= links many programs."""
    scans = map(json.loads, facts.splitlines())
    tags = {definition["tag"] for scan in scans for definition in scan["definitions"]}
    for tag in sorted(wanted - tags):
        say(f"warning: --asr-pin {tag}: this program has no such struct")
    return sorted(wanted & tags)


def _plugin_arguments(*settings: str) -> list[str]:
    return [f"-fplugin-arg-structs-{setting}" for setting in settings]


def _compile_each(compiler: Sequence[str], jobs: Sequence[Sequence[str]]) -> None:
    # The warnings were shown when each file was first compiled.
    quiet = [*compiler, f"-fplugin={CLANG_PLUGIN}", "-w", "-Qunused-arguments"]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        statuses = list(pool.map(lambda job: subprocess.call([*quiet, *job]), jobs))
    if any(statuses):
        raise RiffleError("the program does not compile with its structs randomized: see --asr-pin")


def rebuild_with_layouts(
    objects: Sequence[Object],
    compiler: Sequence[str],
    asr: AsrOptions,
    scratch: Path,
    progress: LinkProgress,
) -> list[Object]:
    """Give each carrier bitcode with late-bound layouts. Return the other objects."""
    packed = [(item, item.section(SOURCE_SECTION)) for item in objects]
    sources = [
        _CarriedSource(item, source, scratch / f"source-{number}")
        for number, (item, source) in enumerate(packed)
        if source
    ]
    progress.doing = "finding which structs can be randomized"
    _compile_each(
        compiler, [[*it.options, *SCAN, str(it.source), "-o", str(it.facts)] for it in sources]
    )
    facts = scratch / "program.facts"
    scans = [source.facts.read_bytes() for source in sources]
    facts.write_bytes(b"".join([*scans, *(it.section(FACTS_SECTION) or b"" for it in objects)]))

    pins = _known_pins({*asr.pins, *(pin for it in sources for pin in it.pins)}, facts.read_text())
    report = scratch / "report.json"
    decisions = _plugin_arguments(
        f"facts={facts}", f"report={report}", *(f"pin={tag}" for tag in pins)
    )
    _compile_each(compiler, [[*decisions, "-fsyntax-only", "-xc", os.devnull]])
    if asr.report:
        Path(asr.report).write_bytes(report.read_bytes())

    layouts = _plugin_arguments(f"verdicts={report}", "late-bound", f"padding={asr.padding}")
    # Members are found by their debugging information. The link strips it, unless it is wanted.
    layouts += [f"-fpass-plugin={PASS_PLUGIN}", "-g"]
    jobs = [
        [*it.options, *layouts, "-flto", "-c", str(it.source), "-o", str(it.bitcode)]
        for it in sources
    ]
    progress.doing = "compiling each file with its structs randomized"
    _compile_each(compiler, jobs)
    for source in sources:
        source.carrier.contents = source.bitcode.read_bytes()
    return [item for item, source in packed if not source and not item.section(FACTS_SECTION)]

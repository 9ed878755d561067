"""`riffle cc`: compiles with clang and links with lld, as `cc` would for the guest."""

import os
import signal
import tempfile
from pathlib import Path

from riffle.cc import asr_options, component
from riffle.cc.asr import AsrToolchain
from riffle.cc.command_line import CommandLine, Source, expand_response_files
from riffle.cc.readiness import make_ready
from riffle.cc.toolchain import Toolchain
from riffle.cc.unknown_options import refuse_unknown_options
from riffle.errors import STATUS_FAILED, UsageError

HELP = """\
usage: riffle cc [OPTION...] FILE...

Compiles and links C for the guest, into a static position-independent program. It takes the
options of clang and cc, so it works as CC= for make, configure and CMake. See docs/porting.md.
"""


def choose_toolchain(words: list[str]) -> Toolchain:
    """Take Riffle's own options out of the words, and return the toolchain that they ask for."""
    asr, words = asr_options.take_asr_options(words)
    return AsrToolchain(CommandLine(words), asr) if asr else Toolchain(CommandLine(words))


def _compile_only(toolchain: Toolchain) -> int:
    """Become clang, which also answers questions such as --version."""
    command = toolchain.command
    arguments = toolchain.compiler()
    for source in command.sources:
        arguments += source.arguments()
    if command.output is not None:
        arguments += ["-o", command.output]
    # Python ignores this signal, and clang would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(arguments[0], arguments)


def _compile_each(toolchain: Toolchain) -> int:
    """Do what -c asks, where one run of clang can't."""
    command = toolchain.command
    if command.output is not None and len(command.sources) > 1:
        raise UsageError("-o with -c takes only one source file")
    statuses = [
        toolchain.compile(toolchain.compiler(), it, command.output or f"{Path(it.path).stem}.o")
        for it in command.sources
    ]
    return STATUS_FAILED if any(statuses) else 0


def _dependency_options(command: CommandLine, output: str) -> list[str]:
    """Keep a dependency file from being named after an object that nobody will see."""
    options = command.compiler_options
    if "-MD" not in options and "-MMD" not in options:
        return []
    given = {option[:3] for option in options}
    file = [] if "-MF" in given else ["-MF", str(Path(output).with_suffix(".d"))]
    return file if given & {"-MT", "-MQ"} else [*file, "-MQ", output]


def _compile_and_link(toolchain: Toolchain, scratch: Path) -> int:
    command = toolchain.command
    output = command.output or "a.out"
    compiler = [*toolchain.compiler(), *_dependency_options(command, output), "-c"]
    link_line = []
    failed = False
    for number, item in enumerate(command.link_line):
        if isinstance(item, Source):
            target = str(scratch / f"{Path(item.path).stem}-{number}.o")
            failed |= toolchain.compile(compiler, item, target) != 0
            link_line.append(target)
        else:
            link_line.append(item)
    if failed or toolchain.link(link_line, output, scratch) != 0:
        return STATUS_FAILED
    return 0


def main(words: list[str]) -> int:
    if words == ["--help"]:
        print(HELP + asr_options.HELP + component.HELP, end="")
        return 0
    words = expand_response_files(words)
    if component.is_asked_for(words):
        return component.build_component(words)
    toolchain = choose_toolchain(words)
    make_ready(toolchain.needs)
    refuse_unknown_options(toolchain.command)
    if toolchain.compiles_in_steps:
        return _compile_each(toolchain)
    if not toolchain.command.links:
        return _compile_only(toolchain)
    with tempfile.TemporaryDirectory(prefix="riffle-cc-") as scratch:
        return _compile_and_link(toolchain, Path(scratch))

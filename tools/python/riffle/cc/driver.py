"""`riffle cc` and `riffle c++`: they compile with clang and link with lld, for the guest."""

import os

from riffle.cc.command_line import CommandLine, Source, expand_response_files
from riffle.cc.readiness import make_ready
from riffle.cc.toolchain import Toolchain, quietly
from riffle.cc.unknown_options import refuse_unknown_options
from riffle.errors import STATUS_FAILED, UsageError

# A folder in which each link leaves a folder of its own: see riffle.ports.links.
KEPT_LINKS = "RIFFLE_KEPT_LINKS"
PRIVATE = 0o700
HELP = """\
usage: riffle cc [OPTION...] FILE...

Compiles and links C for the guest, into a static position-independent program. It takes the
options of clang and cc, so it works as CC= for make, configure and CMake. See docs/porting.md.
"""
CXX_HELP = """\
usage: riffle c++ [OPTION...] FILE...

Compiles and links C++ for the guest, as `riffle cc` does C, and with the same options. It works as
CXX= for make, configure and CMake. Its first use builds libc++. See docs/cxx.md.
"""
BOUNDS_HELP = """
  --bounds heap         leave out the exact bounds of locals and globals; `all` is the default.
                        Give it to compile and to link. See docs/buffers.md
"""


def choose_toolchain(words: list[str], *, is_cxx: bool = False) -> Toolchain:
    """Take Riffle's own options out of the words, and return the toolchain that they ask for."""
    if not any(word.startswith(("--asr", "--cfi")) for word in words):
        return Toolchain(CommandLine(words, is_cxx=is_cxx))
    from riffle.cc.asr import AsrToolchain
    from riffle.cc.asr_options import AsrOptions, take_asr_options
    from riffle.cc.cfi import CfiToolchain, take_cfi_options

    asr, words = take_asr_options(words)
    parts, words = take_cfi_options(words)
    command = CommandLine(words, is_cxx=is_cxx)
    if parts:
        return CfiToolchain(command, asr or AsrOptions(), parts)
    return AsrToolchain(command, asr) if asr else Toolchain(command)


def _compile_apart(toolchain: Toolchain) -> int:
    """C and C++ need different options, so one run of clang can't take both."""
    if toolchain.command.output is not None:
        raise UsageError("-o takes only one source file, unless they are linked")
    statuses = [
        toolchain.run([*toolchain.compiler(is_cxx=source.is_cxx), *source.arguments()])
        for source in toolchain.command.sources
    ]
    return STATUS_FAILED if any(statuses) else 0


def _compile_only(toolchain: Toolchain) -> int:
    """Become clang, which also answers questions such as --version."""
    command = toolchain.command
    arguments = toolchain.compiler(is_cxx=any(source.is_cxx for source in command.sources))
    for source in command.sources:
        arguments += source.arguments()
    if command.output is not None:
        arguments += ["-o", command.output]
    return toolchain.become(arguments)


def _compile_each(toolchain: Toolchain) -> int:
    """Do what -c asks, where one run of clang can't."""
    command = toolchain.command
    if command.output is not None and len(command.sources) > 1:
        raise UsageError("-o with -c takes only one source file")
    statuses = [
        toolchain.compile(
            toolchain.compiler(is_cxx=it.is_cxx), it, command.output or f"{it.stem}.o"
        )
        for it in command.sources
    ]
    return STATUS_FAILED if any(statuses) else 0


def _dependency_options(command: CommandLine, output: str) -> list[str]:
    """Keep a dependency file from being named after an object that nobody will see."""
    options = command.compiler_options
    if "-MD" not in options and "-MMD" not in options:
        return []
    given = {option[:3] for option in options}
    file = [] if "-MF" in given else ["-MF", f"{os.path.splitext(output)[0]}.d"]
    return file if given & {"-MT", "-MQ"} else [*file, "-MQ", output]


def _compile_and_link(toolchain: Toolchain, scratch: str) -> int:
    command = toolchain.command
    output = command.output or "a.out"
    # Side files, such as those of --coverage, are named after the program, as clang names them.
    side_files = quietly("-dumpdir", f"{command.output or 'a'}-")
    options = [*_dependency_options(command, output), *side_files, "-c"]
    link_line = []
    failed = False
    for number, item in enumerate(command.link_line):
        if isinstance(item, Source):
            target = f"{scratch}/{item.stem}-{number}.o"
            compiler = [*toolchain.compiler(is_cxx=item.is_cxx), *options]
            failed |= toolchain.compile(compiler, item, target) != 0
            link_line.append(target)
        else:
            link_line.append(item)
    if failed or toolchain.link(link_line, output) != 0:
        return STATUS_FAILED
    if KEPT_LINKS in os.environ:
        cxx = ["-lc++"] if command.links_cxx_library else []
        with open(f"{scratch}/link", "wb") as record:
            record.write(os.fsencode("\0".join([os.getcwd(), output, *link_line, *cxx])))
    return 0


def _link_in_scratch(toolchain: Toolchain) -> int:
    parent = os.environ.get(KEPT_LINKS) or os.environ.get("TMPDIR", "")
    scratch = f"{parent if os.path.isdir(parent) else '/tmp'}/riffle-cc-{os.urandom(8).hex()}"
    os.mkdir(scratch, PRIVATE)
    try:
        return _compile_and_link(toolchain, os.path.abspath(scratch))
    finally:
        if KEPT_LINKS not in os.environ:
            for name in os.listdir(scratch):
                os.unlink(f"{scratch}/{name}")
            os.rmdir(scratch)


def _help(*, is_cxx: bool) -> str:
    from riffle.cc import asr_options, cfi, component

    options = BOUNDS_HELP + asr_options.HELP + cfi.HELP
    return CXX_HELP + options if is_cxx else HELP + options + component.HELP


def main(words: list[str], *, is_cxx: bool = False) -> int:
    if words == ["--help"]:
        print(_help(is_cxx=is_cxx), end="")
        return 0
    words = expand_response_files(words)
    if any(word.partition("=")[0] == "--component" for word in words):
        from riffle.cc.component import build_component

        return build_component(words, is_cxx=is_cxx)
    toolchain = choose_toolchain(words, is_cxx=is_cxx)
    make_ready(toolchain.needs)
    refuse_unknown_options(toolchain.command)
    if toolchain.compiles_in_steps:
        return _compile_each(toolchain)
    if not toolchain.command.links:
        is_mixed = len({source.is_cxx for source in toolchain.command.sources}) > 1
        return _compile_apart(toolchain) if is_mixed else _compile_only(toolchain)
    return _link_in_scratch(toolchain)

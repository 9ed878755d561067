"""Sorts the words of a `cc` command line into what clang gets and what the linker gets.

Clang has no link step for a bare x86-64 target, so `riffle cc` runs the linker itself. An option
that isn't known here is clang's.
"""

from __future__ import annotations

import os

from riffle.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# After one of these there is nothing to link.
STOP_EARLY = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-###"}
CXX_SUFFIXES = (".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".CPP", ".ii")
SOURCE_SUFFIXES = (".c", ".i", ".s", ".S", *CXX_SUFFIXES)
# What `c++` takes C's files for.
AS_CXX = {".c": "c++", ".i": "c++-cpp-output"}
# One archive holds all of these.
CXX_LIBRARIES = {f"-l{it}" for it in ("stdc++", "supc++", "c++", "c++abi", "unwind", "atomic")}
CXX_LIBRARIES |= {f"-l{it}" for it in ("stdc++fs", "c++fs", "c++experimental")}
COMPILER_OPTIONS_WITH_VALUE = {
    *("-D", "-U", "-I", "-MF", "-MJ", "-MQ", "-MT", "--param", "-mllvm"),
    *("-idirafter", "-imacros", "-include", "-iquote", "-isysroot", "-isystem"),
    *("-Xassembler", "-Xclang", "-Xpreprocessor"),
}
LINKER_OPTIONS_WITH_VALUE = {"-L", "-l", "-T", "-e", "-u", "-z"}
LINKER_SWITCHES = {"-s": "--strip-all", "-rdynamic": "--export-dynamic"}
# They choose the kind of output, which is for the link step to interpret.
LINK_MODES = {
    *("-static", "-static-pie", "-pie", "-no-pie", "-r"),
    *("-nostdlib", "-nodefaultlibs", "-nostartfiles", "-static-libgcc"),
    *("-nostdlib++", "-static-libstdc++", "-stdlib=libc++", "-lgcov"),
}
COVERAGE = {"--coverage", "-coverage", "-fprofile-arcs"}
ABSENT = {"-shared": "Riffle has no dynamic linking: build a static library"}
BOUNDS = {"all": True, "heap": False}
RESPONSE_FILE_DEPTH = 16


class Source:
    """A file to compile. On the link line, its object takes its place."""

    def __init__(self, path: str, language: str) -> None:
        self.path = path
        self.language = language

    @property
    def is_cxx(self) -> bool:
        if self.language == "none":
            return self.path.endswith(CXX_SUFFIXES)
        return self.language.startswith("c++")

    @property
    def stem(self) -> str:
        return os.path.splitext(os.path.basename(self.path))[0]

    def arguments(self) -> list[str]:
        return ["-x", self.language, self.path]


class CommandLine:
    """What was asked for. The link line keeps its order, because libraries depend on it."""

    def __init__(self, words: list[str], *, is_cxx: bool = False) -> None:
        self.is_cxx = is_cxx
        self.names_cxx_library = False
        self.compiler_options: list[str] = []
        self.link_line: list[str | Source] = []
        self.link_modes: set[str] = set()
        self.output: str | None = None
        self.has_inputs = False
        self.bounds_buffers = True
        self._language = "none"
        remaining = iter(words)
        for word in remaining:
            self._take(word, remaining)

    @property
    def sources(self) -> list[Source]:
        return [item for item in self.link_line if isinstance(item, Source)]

    @property
    def links(self) -> bool:
        return self.has_inputs and STOP_EARLY.isdisjoint(self.compiler_options)

    @property
    def links_cxx_library(self) -> bool:
        is_implied = self.is_cxx or any(source.is_cxx for source in self.sources)
        is_omitted = self.link_modes & {"-nostdlib", "-nostdlib++", "-nodefaultlibs", "-r"}
        return self.names_cxx_library or (is_implied and not is_omitted)

    @property
    def counts_coverage(self) -> bool:
        return "-lgcov" in self.link_modes or not COVERAGE.isdisjoint(self.compiler_options)

    def _take(self, word: str, remaining: Iterator[str]) -> None:
        if word in ABSENT:
            raise UsageError(f"{word}: {ABSENT[word]}")
        if word == "-" or not word.startswith("-"):
            self._take_input(word)
        elif word.partition("=")[0] == "--bounds":
            self._take_bounds(word.partition("=")[2] or take_value("--bounds", remaining))
        elif word in COMPILER_OPTIONS_WITH_VALUE:
            self.compiler_options += [word, take_value(word, remaining)]
        elif word.startswith("-o"):
            self.output = word[2:] or take_value(word, remaining)
        elif word.startswith("-x"):
            self._language = word[2:] or take_value(word, remaining)
        elif word in LINK_MODES:
            self.link_modes.add(word)
        elif linker_words := _for_linker(word, remaining):
            if "".join(linker_words) in CXX_LIBRARIES:
                self.names_cxx_library = True
            else:
                self.link_line += linker_words
        else:
            self.compiler_options.append(word)

    def _take_bounds(self, value: str) -> None:
        if value not in BOUNDS:
            raise UsageError(f"--bounds {value}: expected {' or '.join(BOUNDS)}")
        self.bounds_buffers = BOUNDS[value]

    def _take_input(self, path: str) -> None:
        if path != "-" and not os.path.exists(path):
            raise UsageError(f"{path}: no such file")
        language = self._language
        if self.is_cxx and language == "none":
            language = AS_CXX.get(os.path.splitext(path)[1], language)
        is_source = language != "none" or path == "-" or path.endswith(SOURCE_SUFFIXES)
        self.link_line.append(Source(path, language) if is_source else path)
        self.has_inputs = True


def take_value(option: str, remaining: Iterator[str]) -> str:
    value = next(remaining, None)
    if value is None:
        raise UsageError(f"{option} needs a value")
    return value


def _for_linker(word: str, remaining: Iterator[str]) -> list[str]:
    """Return the option as the linker spells it, or nothing if it isn't the linker's."""
    if word in LINKER_OPTIONS_WITH_VALUE:
        return [word, take_value(word, remaining)]
    if word in LINKER_SWITCHES:
        return [LINKER_SWITCHES[word]]
    if word == "-Xlinker":
        return [take_value(word, remaining)]
    if word.startswith("-Wl,"):
        return word.split(",")[1:]
    return [word] if word.startswith(("-l", "-L")) else []


def expand_response_files(words: list[str], depth: int = RESPONSE_FILE_DEPTH) -> list[str]:
    """Replace each @FILE by the words in that file."""
    expanded = []
    for word in words:
        if not word.startswith("@") or not os.path.isfile(word[1:]):
            expanded.append(word)
        elif depth == 0:
            raise UsageError(f"{word}: response files are nested too deeply")
        else:
            expanded += expand_response_files(_read_words(word[1:]), depth - 1)
    return expanded


def _read_words(path: str) -> list[str]:
    import shlex

    try:
        with open(path, "rb") as file:
            return shlex.split(os.fsdecode(file.read()))
    except ValueError as error:
        raise UsageError(f"@{path}: {error}") from error

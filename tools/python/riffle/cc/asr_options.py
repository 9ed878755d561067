"""The options of `riffle cc` that ask for randomization."""

import re
import secrets
from dataclasses import dataclass, field

from riffle.cc.command_line import take_value
from riffle.errors import UsageError

HELP = """
  --asr[=SEED]          randomize code, data and stack; each exec places the program afresh
  --asr-structs         randomize struct layouts too, but not those that C++ code sees
  --asr-pin TAG         exempt one struct; may be repeated
  --asr-report FILE     write which structs were randomized, and why the rest were not
  --asr-padding POLICY  relative:MIN:MAX in percent (default relative:0:30), or absolute:MIN:MAX

Give the same ones to compile and to link. See docs/randomization.md.
"""
SEED_BITS = 128
PADDING_LIMITS = {"relative": 1000, "absolute": 65536}


@dataclass
class AsrOptions:
    seed: str = field(default_factory=lambda: str(secrets.randbits(SEED_BITS)))
    padding: str = "relative:0:30"
    structs: bool = False
    pins: list[str] = field(default_factory=list)
    report: str | None = None


def _checked_seed(text: str) -> str:
    if not re.fullmatch("[0-9]+", text):
        raise UsageError(f"--asr={text}: the seed must be a whole number")
    return str(int(text))


def _checked_padding(text: str) -> str:
    match = re.fullmatch("(relative|absolute):([0-9]+):([0-9]+)", text)
    if not match or not int(match[2]) <= int(match[3]) <= PADDING_LIMITS[match[1]]:
        forms = (f"{kind}:MIN:MAX up to {limit}" for kind, limit in PADDING_LIMITS.items())
        raise UsageError(f"--asr-padding {text}: expected {', or '.join(forms)}")
    return text


def take_asr_options(words: list[str]) -> tuple[AsrOptions | None, list[str]]:
    """Return the options, if any were given, and the other words."""
    options = AsrOptions()
    others = []
    remaining = iter(words)
    for word in remaining:
        name, equals, value = word.partition("=")
        if name == "--asr":
            options.seed = _checked_seed(value) if equals else options.seed
        elif word == "--asr-structs":
            options.structs = True
        elif name == "--asr-pin":
            options.pins.append(value or take_value(name, remaining))
        elif name == "--asr-report":
            options.report = value or take_value(name, remaining)
        elif name == "--asr-padding":
            options.padding = _checked_padding(value or take_value(name, remaining))
        elif name.startswith("--asr"):
            raise UsageError(f"{word}: unknown option; see `riffle cc --help`")
        else:
            others.append(word)
    if (options.pins or options.report) and not options.structs:
        raise UsageError(f"{'--asr-pin' if options.pins else '--asr-report'} needs --asr-structs")
    return (None if others == words else options), others

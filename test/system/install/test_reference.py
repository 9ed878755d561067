"""docs/commands.md names each command and option that a --help does, and none that it doesn't."""

import re

import pytest

from riffle.paths import ROOT

PAGE = (ROOT / "docs/commands.md").read_text()
HOST_PART, GUEST_PART = PAGE.split("## In the guest")
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
HOST_COMMANDS = sorted(set(re.findall(r"^\| `riffle ([\w+]+)", HOST_PART, re.MULTILINE)))
GUEST_FORMS = re.findall(
    r"`([^`]+)`", "".join(re.findall(r"^\| `.*? \| ", GUEST_PART, re.MULTILINE))
)
GUEST_COMMANDS = sorted({form.split()[0] for form in GUEST_FORMS})


def options(text):
    return set(OPTION.findall(text)) - {"--help"}


def subcommands(usage):
    return re.findall(r"^    ([a-z+]+)  ", usage, re.MULTILINE)


def assert_refused(result):
    assert (result.status, result.output) == (2, "")
    [line] = result.errors.splitlines()
    assert "--bogus" in line


def test_the_hosts_commands_and_options(riffle):
    def usage_of(*words):
        result = riffle(*words, "--help")
        assert (result.status, result.errors) == (0, "")
        return result.output + "".join(usage_of(*words, it) for it in subcommands(result.output))

    assert sorted(subcommands(riffle("--help").output)) == HOST_COMMANDS
    assert options(usage_of()) == options(HOST_PART)


@pytest.mark.parametrize("command", HOST_COMMANDS)
def test_a_host_command_refuses_an_unknown_option(riffle, command):
    assert_refused(riffle(command, "--bogus"))


@pytest.mark.parametrize("mode", ["-O2", "-c", "--asr", "--asr-structs", "--component"])
def test_cc_refuses_an_unknown_option_once_for_all_sources(riffle, mode):
    sources = [ROOT / "docs/example" / name for name in ("tally.c", "count.c")]
    assert_refused(riffle("cc", mode, "--bogus", *sources))


@pytest.mark.parametrize("command", GUEST_COMMANDS)
def test_a_guest_command(guest, command):
    usage = guest.check(f"{command} --help")
    assert command in usage
    forms = [form for form in GUEST_FORMS if form.split()[0] == command]
    own_usage = re.sub("`.*`", "", usage)  # it may quote another command
    assert options(own_usage) == options(" ".join(forms))
    assert_refused(guest.run(f"{command} --bogus"))

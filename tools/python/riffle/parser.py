"""argparse, as all of Riffle's commands use it."""

import argparse
import re
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from riffle.errors import UsageError

# A command's name, what adds its arguments, and its purpose.
Command = tuple[str, Callable[["Parser"], None] | None, str]


class Parser(argparse.ArgumentParser):
    """Refuses a bad argument in one line."""

    given: Sequence[str] = ()

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        self.given = args or ()
        return super().parse_known_args(args, namespace)

    def error(self, message: str) -> NoReturn:
        # argparse would hide a mistyped option behind the argument that it then misses.
        known = re.findall(r"--[\w-]+", self.format_usage())
        mistyped = [it for it in self.given if it[:2] == "--" and it.split("=")[0] not in known]
        if mistyped and "arguments are required" in message:
            message = f"{mistyped[0]}: unknown argument"
        raise UsageError(f"{message.removeprefix('argument ')}; see `{self.prog} --help`")

    def add_repeatable(
        self, option: str, form: str, convert: Callable[[str], object], purpose: str
    ) -> None:
        """Add an option whose values make a list."""
        self.add_argument(
            option, metavar=form, type=convert, action="append", default=[], help=purpose
        )

    def add_commands(self, key: str, *commands: Command) -> None:
        """Require one of these as the next word, and store its name under the key."""
        group = self.add_subparsers(dest=key, metavar=key.upper(), required=True)
        for name, describe, purpose in commands:
            parser = group.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
            if describe:
                describe(parser)

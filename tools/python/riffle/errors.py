"""Failures that the user can mend. Each is reported as one line, never as a traceback."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # `riffle cc` has no time to load typing
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

STATUS_FAILED = 1
STATUS_USAGE = 2
STATUS_TIMEOUT = 124
STATUS_SYSTEM_FAILED = 125
STATUS_SIGNAL_BASE = 128
STATUS_INTERRUPTED = 130


class RiffleError(Exception):
    """Its message says what is wrong and what to do."""

    def __init__(self, message: str, status: int = STATUS_FAILED) -> None:
        super().__init__(message)
        self.status = status


class UsageError(RiffleError):
    """A bad argument, which the message names."""

    def __init__(self, message: str) -> None:
        super().__init__(message, STATUS_USAGE)


def say(message: str) -> None:
    """Tell the user something. Standard output is left to the guest."""
    print(f"riffle: {message}", file=sys.stderr, flush=True)


def run_main(main: Callable[[], int | None]) -> NoReturn:
    """Run a program's main function, and exit with its status."""
    try:
        sys.exit(main())
    except RiffleError as error:
        say(str(error))
        sys.exit(error.status)
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(STATUS_FAILED)
    except KeyboardInterrupt:
        sys.exit(STATUS_INTERRUPTED)

"""What tools/riffle runs. `cc` loads little else, since a build may run it hundreds of times."""

import _signal as signal  # type: ignore[import-not-found]  # `signal` would load enum
import os
import sys

from riffle.errors import STATUS_SIGNAL_BASE, run_main

LAST_STANDARD_DESCRIPTOR = 2


def _open_standard_descriptors() -> None:
    """Were one closed, the next file that we open would be taken for it."""
    is_passed_on = sys.argv[1:2] != ["env"]  # whose command must find it closed
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= LAST_STANDARD_DESCRIPTOR:
        os.set_inheritable(descriptor, is_passed_on)
    os.close(descriptor)


def _main() -> int:
    _open_standard_descriptors()
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda caught, _: sys.exit(STATUS_SIGNAL_BASE + caught))
    if sys.argv[1:2] in (["cc"], ["c++"]):
        from riffle.cc import driver

        return driver.main(sys.argv[2:], is_cxx=sys.argv[1] == "c++")
    from riffle import cli

    return cli.main()


run_main(_main)

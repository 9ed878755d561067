"""Puts a program on offer to verifiers of paths, on a test's device."""

from contextlib import contextmanager


@contextmanager
def offered(device, command, folder="/usr/local/bin"):
    """What it prints goes to the file `printed`."""
    pid = device.check(f"attest-offer {folder}/{command} >printed 2>&1 & echo $!").strip()
    try:
        yield
    finally:
        device.check(f"kill {pid}; wait {pid} 2>/dev/null; true")

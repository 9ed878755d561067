"""`riffle debug`: gdb on the whole machine, with symbols that follow every layout."""

from riffle.debug.launch import main

__all__ = ["main"]

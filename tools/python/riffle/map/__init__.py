"""`riffle map`: a page that shows a component's memory over several rerandomizations."""

from riffle.map.command import main

__all__ = ["main"]

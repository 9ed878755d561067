"""Where things are, as strings: `riffle cc` has no time to load pathlib. Others use paths.py."""

import os

ROOT = os.path.normpath(f"{os.path.realpath(__file__)}/../../../..")
# A package has the shape of a checkout and its build tree, so these names hold there too. But then
# all is built already, and nothing under ROOT may be written.
INSTALLED_MARK = f"{ROOT}/INSTALLED"
INSTALLED = os.path.exists(INSTALLED_MARK)
_CHOSEN_BUILD = None if INSTALLED else os.environ.get("RIFFLE_BUILD_DIR")
BUILD = os.path.abspath(_CHOSEN_BUILD or f"{ROOT}/build")
_CACHES = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
CACHE = os.path.abspath(f"{_CACHES}/riffle")
SYSROOT = f"{BUILD}/sysroot"
LIBC = f"{SYSROOT}/lib/libc.a"

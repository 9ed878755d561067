"""What tools/riffle runs."""

from riffle.cli import main
from riffle.errors import run_main

run_main(main)

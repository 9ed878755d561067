"""`riffle package`: has CPack make a .deb and a tarball of the present build."""

import argparse
import shutil
import tempfile
from pathlib import Path

from riffle.building.build import build
from riffle.errors import UsageError, say
from riffle.guest.machine import MODELS, emulator_command
from riffle.host import find_tool, install_packages, listed_packages, run_quietly
from riffle.paths import BUILD, replacing


def main(arguments: argparse.Namespace) -> int:
    folder = arguments.output or BUILD / "packages"
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"-o {folder}: not a folder")
    # Here, and not under CPack, these can show their progress.
    install_packages(listed_packages("package"))
    emulator_command(MODELS[0])
    build("package_contents")
    folder.mkdir(parents=True, exist_ok=True)
    say("packing")
    with tempfile.TemporaryDirectory(prefix="riffle-package-") as scratch:
        configuration = BUILD / "CPackConfig.cmake"
        run_quietly(find_tool("cpack", "cmake"), "--config", configuration, "-B", scratch)
        for package in sorted(filter(Path.is_file, Path(scratch).iterdir())):
            with replacing(folder / package.name) as draft:
                shutil.copyfile(package, draft)
            print(folder / package.name)
    return 0

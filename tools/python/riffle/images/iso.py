"""Writes the boot CD: GRUB, the boot stub and the core archive.

GRUB is one image with its configuration built in. It has no menu and loads no module, because
every sector read through the BIOS costs boot time.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from riffle.errors import run_main
from riffle.host import find_tool, run_quietly
from riffle.paths import replacing

GRUB_MODULES = ("biosdisk", "iso9660", "multiboot2", "boot")
GRUB_CONFIGURATION = "multiboot2 /stub\nmodule2 --nounzip /core.img\nboot\n"
FIXED_TIME = "946684800"


def write_iso(output: Path, stub: Path, core_archive: Path, **images: Path) -> None:
    """Each of `images` becomes the file NAME.img on the CD."""
    with tempfile.TemporaryDirectory(prefix="riffle-iso-") as scratch, replacing(output) as draft:
        configuration = Path(scratch, "grub.cfg")
        configuration.write_text(GRUB_CONFIGURATION)
        tree = Path(scratch, "tree")
        tree.mkdir()
        for name, image in {"core": core_archive, **images}.items():
            shutil.copyfile(image, tree / f"{name}.img")
        run_quietly(find_tool("llvm-objcopy-19", "llvm-19"), "--strip-all", stub, tree / "stub")
        run_quietly(
            find_tool("grub-mkimage", "grub-common"),
            *("--format=i386-pc-eltorito", "--prefix=/", f"--config={configuration}"),
            *(f"--output={tree / 'grub.img'}", *GRUB_MODULES),
        )
        run_quietly(
            find_tool("xorriso", "xorriso"),
            *("-as", "mkisofs", "-r", "-volid", "RIFFLE", "--set_all_file_dates", f"={FIXED_TIME}"),
            *("-b", "grub.img", "-no-emul-boot", "-boot-load-size", "4", "-boot-info-table"),
            *("-o", draft, tree),
            environment={"SOURCE_DATE_EPOCH": FIXED_TIME},
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("output", "stub", "core_archive"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    write_iso(arguments.output, arguments.stub, arguments.core_archive)


if __name__ == "__main__":
    run_main(main)

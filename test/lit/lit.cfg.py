"""Configures lit, which supplies `config` and `lit_config`. The tools are stock LLVM 19."""

import atexit
import os
import shlex
import shutil
import tempfile
from pathlib import Path

import lit.formats
import lit.util


def plainly_named(folder):
    """lit pastes %s and %t into commands unquoted, so a path with spaces goes by a link."""
    if shlex.quote(str(folder)) == str(folder):
        return folder
    link = Path(tempfile.mkdtemp(prefix="riffle-lit-"), "link")
    atexit.register(shutil.rmtree, link.parent)
    link.symlink_to(folder)
    lit.util.abs_path_preserve_drive = os.path.abspath  # or lit would resolve it again
    return link


root = plainly_named(Path(__file__).parents[2])
here = root / "test/lit"
build = plainly_named(Path(lit_config.params["build"]))

config.name = "riffle"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".ll", ".s", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(here)
config.test_exec_root = str(build / "test/lit")
config.environment["PATH"] = os.pathsep.join(
    [f"{lit_config.params['llvm']}/bin", str(build / "host"), config.environment["PATH"]]
)
config.environment["RIFFLE_PASS_PLUGIN"] = str(build / "plugins/RifflePasses.so")
config.environment["RIFFLE_BOUNDS_PLUGIN"] = str(build / "plugins/RiffleBounds.so")
config.environment["RIFFLE_CLANG_PLUGIN"] = str(build / "plugins/RiffleClang.so")
config.environment["RIFFLE_CSMITH_COUNT"] = os.environ.get("RIFFLE_CSMITH_COUNT", "6")

PASSES = '"$RIFFLE_PASS_PLUGIN"'
CLANG = '"$RIFFLE_CLANG_PLUGIN"'
BOUNDS = '"$RIFFLE_BOUNDS_PLUGIN"'
config.substitutions += [
    ("%heap_types", "%clang_plugin -fplugin-arg-riffle_heap_types-on -g -I%root/interfaces"),
    ("%opt", f"opt -mtriple=x86_64-pc-linux-gnu -load={PASSES} -load-pass-plugin={PASSES}"),
    ("%clang_bounds", f"clang --target=x86_64-unknown-elf -fPIE -fpass-plugin={BOUNDS}"),
    ("%bound", f"opt -mtriple=x86_64-unknown-elf -load-pass-plugin={BOUNDS} -passes=riffle-bounds"),
    ("%clang_passes", f"clang -fplugin={PASSES} -fpass-plugin={PASSES}"),
    ("%clang_plugin", f"clang -fplugin={CLANG}"),
    ("%link_passes", f"ld.lld --load-pass-plugin={PASSES} -mllvm -load={PASSES}"),
    ("%build_placed", shlex.join(["sh", str(here / "Inputs/build-placed.sh")])),
    ("%build_late", shlex.join(["sh", str(here / "Inputs/build-late.sh")])),
    ("%placements", shlex.join(["sh", str(here / "Inputs/placements.sh")])),
    ("%build_structs", shlex.join(["sh", str(here / "Inputs/structs.sh")])),
    ("%seeds", f"sh {shlex.quote(str(here / 'Inputs/seeds.sh'))}"),
    ("%root", shlex.quote(str(root))),
]

"""Each setting of the build does what it says, as seen in one small component of a scratch tree."""

import os
import re
import shlex
import subprocess

import pytest

from harness.guest import TIMEOUT_SECONDS
from harness.placements import placements, typical_gap
from riffle import entropy
from riffle.building.build import settings_from
from riffle.cli import _parser
from riffle.host import run_quietly
from riffle.paths import ROOT

COMPONENT = "uart"
SEED_BITS = 60
# With struct layouts left out, a change of settings compiles nothing again.
QUICK = ("--without", "structs")


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    return tmp_path_factory.mktemp("tree")


def configure(tree, *options, **variables):
    """With the variables that `riffle build` makes of its options."""
    arguments = _parser().parse_args(["build", *map(str, options)])
    settings = {**settings_from(arguments), f"RIFFLE_PADDING_{COMPONENT}": "", **variables}
    definitions = [f"-D{name}={value}" for name, value in settings.items()]
    run_quietly("cmake", "-GNinja", "-S", ROOT, "-B", tree, *definitions)


def built(tree, name=COMPONENT):
    # Third-party builds are found in the cache only if they know their tree.
    run_quietly(
        "cmake", "--build", tree, "--target", name, environment={"RIFFLE_BUILD_DIR": str(tree)}
    )
    return tree / "builds" / name / "build.o"


def what_moves(file):
    found = placements(file)
    functions = entropy.distances(found.functions)
    variables = entropy.distances([it for it in found.objects if it.size])
    frames = entropy.place_frames(file, count=2)
    moves = {
        "functions": functions.median > 0,
        "globals": variables.median > 2 and variables.least > 0,
        "shift": entropy.entry_shifts(found.functions) is not None,
        "frames": entropy.local_distances(frames) is not None,
        "calls": entropy.call_paddings(frames) is not None,
    }
    return {name for name, does in moves.items() if does}


def test_asr_off_leaves_everything_out(tree):
    configure(tree, "--asr", "off", "--seed", "1")
    first = built(tree).read_bytes()
    assert what_moves(built(tree)) == set()
    configure(tree, "--asr", "off", "--seed", "2")
    assert built(tree).read_bytes() == first


def test_without_leaves_out_only_what_it_names(tree):
    configure(tree, *QUICK, "--without", "functions")
    assert what_moves(built(tree)) == {"globals", "shift", "frames", "calls"}
    assert not built(tree).with_name("structs.json").exists()


def test_a_components_padding_is_its_own(tree):
    configure(tree, *QUICK, **{f"RIFFLE_PADDING_{COMPONENT}": "absolute:2000:2000"})
    assert typical_gap(built(tree)) >= 2000
    assert typical_gap(built(tree, "virtio-rng")) < 1000


def test_the_guides_plugin_changes_the_machine_code(tree, tmp_path):
    def traps(*options):
        configure(tree, *QUICK, *options)
        return run_quietly("llvm-objdump-19", "-d", built(tree)).count("ud2")

    command = re.findall(
        r"```sh\n(clang\+\+.*?)trap.so", (ROOT / "docs/passes.md").read_text(), re.S
    )
    plugin = tmp_path / "trap.so"
    script = command[0] + shlex.quote(os.fspath(plugin))
    subprocess.run(["sh", "-ec", script], cwd=ROOT, check=True, timeout=TIMEOUT_SECONDS)
    assert traps("--pass-plugin", plugin) > traps()


def test_a_new_trees_seed_is_wide_and_fresh(tmp_path):
    script = tmp_path / "seed.cmake"
    script.write_text(
        f"include([==[{ROOT}/tools/cmake/Settings.cmake]==])\nmessage(${{RIFFLE_SEED}})\n"
    )
    seeds = [
        int(subprocess.check_output(["cmake", "-P", script], stderr=subprocess.STDOUT))
        for _ in range(8)
    ]
    assert len(set(seeds)) == len(seeds)
    assert max(seeds).bit_length() > SEED_BITS - 4

"""The build: what its cache keys on, and that nothing of the builder shows in its results."""

import os
import shutil
import subprocess

import pytest

from riffle.building import third_party
from riffle.building.build import cached_settings
from riffle.building.sources import file_sha256
from riffle.errors import RiffleError
from riffle.host import find_tool, run_quietly
from riffle.images.iso import write_iso
from riffle.images.root import write_root
from riffle.paths import BUILD, IMAGES, ROOT

SMALL_COMPONENT = "uart"


def test_same_seed_gives_the_same_bytes_in_a_checkout_with_spaces(tmp_path):
    checkout = tmp_path / "my checkout"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(".*", "build", "build-*"))
    tree = checkout / "build"
    settings = cached_settings()
    kept = ("RIFFLE_ASR", "RIFFLE_WITHOUT", "RIFFLE_PASS_PLUGINS")

    def build_from(seed):
        definitions = [f"-D{name}={settings[name]}" for name in kept]
        definitions += [f"-DRIFFLE_SEED={seed}"]
        run_quietly("cmake", "-GNinja", "-S", checkout, "-B", tree, *definitions)
        run_quietly("cmake", "--build", tree, "--target", SMALL_COMPONENT)
        return file_sha256(tree / "builds" / SMALL_COMPONENT / "build.o")

    ours = file_sha256(BUILD / "builds" / SMALL_COMPONENT / "build.o")
    seed = int(settings["RIFFLE_SEED"])
    assert build_from(seed) == ours
    assert (build_from(seed + 1) != ours) == (settings["RIFFLE_ASR"] == "ON")


def test_the_boot_image_is_reproducible(tmp_path):
    write_iso(tmp_path / "again.iso", BUILD / "kernel" / "boot_stub", IMAGES / "core.img")
    assert file_sha256(tmp_path / "again.iso") == file_sha256(IMAGES / "boot.iso")


def test_root_image_shows_no_owner_umask_or_clock(tmp_path):
    file = tmp_path / "file"
    file.write_text("contents")
    contents = tmp_path / "list"
    contents.write_text(f"file\t{file}\t/a b/file\t4755\nfolder\t\t/tmp\t1777\nlink\tx\t/l\t\n")
    for name, umask in (("first", 0o077), ("second", 0o002)):
        previous = os.umask(umask)
        write_root(tmp_path / name, contents, 16 << 20)
        os.umask(previous)
        os.utime(file, (0, 0))
    assert file_sha256(tmp_path / "first") == file_sha256(tmp_path / "second")
    run_quietly(find_tool("e2fsck", "e2fsprogs"), "-fn", tmp_path / "first")
    debugfs = [find_tool("debugfs", "e2fsprogs"), tmp_path / "first", "-R"]
    listing = subprocess.check_output([*debugfs, 'ls -p "/a b"'], text=True)
    assert "/040755/0/0/.//" in listing
    assert "/104755/0/0/file/8/" in listing


def test_a_recipe_runs_again_only_when_an_input_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(third_party, "RESULTS", tmp_path / "cache")
    script, runs, source = tmp_path / "build.sh", tmp_path / "runs", tmp_path / "input"
    script.write_text('cd "$RECIPE"; echo >>runs; cp input "$PREFIX"; test -s input')
    recipe = third_party.Recipe("example", script, [], [source])
    for text, expected_runs in (("one", 1), ("one", 1), ("two", 2), ("one", 2)):
        source.write_text(text)
        assert (third_party.cached_build(recipe) / "input").read_text() == text
        assert len(runs.read_text()) == expected_runs

    source.write_text("")
    for _ in range(2):
        with pytest.raises(RiffleError, match="example did not build"):
            third_party.cached_build(recipe)

"""A copy of the kit makes what the build tree makes, so a fed build differs only by its seed."""

import os

from riffle.building.build import cached_settings
from riffle.building.kit import copy_kit
from riffle.guest.feed import generate
from riffle.images.live import LiveImage
from riffle.paths import BUILD, IMAGES

SAMPLES = ["uart", "attest"]  # a small one, and one with third-party code
ALL = os.environ.get("RIFFLE_TEST_PACKAGES") == "all"


def test_the_trees_seed_gives_the_trees_bytes(tmp_path):
    kit = tmp_path / "a kit"
    copy_kit(kit)
    with (IMAGES / "system.img").open("rb") as file:
        names = LiveImage(file.fileno()).components() if ALL else SAMPLES
    seed = int(cached_settings()["RIFFLE_SEED"])
    builds = dict(generate(kit, tmp_path / "tree", seed, names))
    differing = [it for it in names if builds[it] != (BUILD / "pool" / it / "0.build").read_bytes()]
    assert differing == []

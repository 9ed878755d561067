"""Builds that come while the system runs: new ones are taken up, and bad ones refused."""

import json
import os

import pytest

from riffle.building.build import cached_settings
from riffle.host import run_quietly
from riffle.images.archive import HEADER, MAGIC, VERSION
from riffle.images.live import LiveImage
from riffle.paths import BUILD, IMAGES

NAME = "uart"
BUILD_FILE = BUILD / "pool" / NAME / "0.build"
FEEDER_SECONDS = 900


@pytest.fixture(scope="module")
def image_path(tmp_path_factory):
    return tmp_path_factory.mktemp("feed") / "system.img"


@pytest.fixture(scope="module")
def image(image_path):
    with image_path.open("w+b") as file:
        yield LiveImage.create(file.fileno(), (IMAGES / "system.img").read_bytes())


@pytest.fixture
def guest(guest_with, image, image_path):
    """The newest build is good and is running, whatever the tests before have added."""
    image.add_build(NAME, BUILD_FILE.read_bytes())
    guest = guest_with("rerand=off", system_image=image_path)
    guest.check(f"rerand {NAME}")
    return guest


def running_build(guest):
    statuses = json.loads(guest.check("rerand status --json"))
    return next(status["build"] for status in statuses if status["name"] == NAME)


def test_the_generator_feeds_a_running_system(riffle):
    pool_size = int(cached_settings()["RIFFLE_POOL_SIZE"])
    is_fed = f"""rerand status --json | grep -Eq '"rm"[^}}]*"build": *{pool_size}[,}}]'"""
    script = f"until {is_fed}; do sleep 1; rerand rm >/dev/null || exit; done"
    options = ("--feed", "1000", "--boot", "rerand=off")
    result = riffle("run", *options, "--exec", script, timeout=FEEDER_SECONDS)
    assert (result.status, result.errors) == (0, "")


def test_each_new_build_is_taken_at_the_next_move(guest, image):
    for _ in range(5):
        entry = image.add_build(NAME, BUILD_FILE.read_bytes())
        guest.check(f"rerand {NAME}")
        assert running_build(guest) == entry.build


def test_a_corrupt_build_is_refused(guest, image):
    entry = image.add_build(NAME, BUILD_FILE.read_bytes())
    os.pwrite(image.descriptor, b"rot", entry.offset + entry.size // 2)
    guest.check(f"rerand {NAME}")
    assert running_build(guest) != entry.build
    assert f"refused build {entry.build} of {NAME}: it is damaged" in guest.log


def test_a_build_of_another_version_is_refused(guest, image, tmp_path):
    policy, altered = tmp_path / "policy", tmp_path / "altered"
    run_quietly("llvm-objcopy-19", f"--dump-section=.riffle.policy={policy}", BUILD_FILE, altered)
    policy.write_bytes(b"\xff" + policy.read_bytes()[1:])
    run_quietly("llvm-objcopy-19", f"--update-section=.riffle.policy={policy}", altered)
    entry = image.add_build(NAME, altered.read_bytes())
    result = guest.run(f"rerand {NAME}")
    assert running_build(guest) != entry.build
    assert "version" in result.errors
    assert any(NAME in line and "version" in line for line in guest.log.splitlines())


def test_a_build_with_other_state_is_tried_only_once(guest, image):
    entry = image.add_build(NAME, (BUILD / "pool" / "pci" / "0.build").read_bytes())
    assert guest.run(f"rerand {NAME}").status == 1
    assert f"refused build {entry.build} of {NAME}: it is of another version" in guest.log
    guest.check(f"for i in $(seq 20); do rerand {NAME} || exit; done")


def test_an_image_of_another_version_is_refused(guest, image):
    header = os.pread(image.descriptor, HEADER.size, 0)
    os.pwrite(image.descriptor, HEADER.pack(MAGIC, VERSION + 1, len(image.entries())), 0)
    result = guest.run(f"rerand {NAME}")
    os.pwrite(image.descriptor, header, 0)
    assert result.status == 1
    assert "the system image is not built for this release: rebuild it" in guest.log

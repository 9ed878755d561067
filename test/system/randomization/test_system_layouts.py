"""The kernel's and the components' own randomization: as built, as placed, and while running."""

import json
import re
import struct
import subprocess
from collections import Counter

import pytest

from harness.struct_layouts import struct_layouts
from riffle import entropy, layout_figures
from riffle.building.build import build, cached_settings

LEAST_BITS = 8
LEAST_FRAME_BITS = 5
LEAST_CALL_BITS = 3.9
MOST_PAIRS = 2000
GENERATIONS = 4
NAMES = sorted(path.parent.name for path in entropy.POOL.glob("*/0.build"))

pytestmark = pytest.mark.skipif(
    cached_settings()["RIFFLE_ASR"] != "ON" or bool(cached_settings()["RIFFLE_WITHOUT"]),
    reason="this build leaves transformations out",
)


@pytest.fixture(scope="module", autouse=True)
def host_placer():
    build("place")


@pytest.mark.parametrize("name", ["kernel", "uart", "vfs"])
def test_distances_have_eight_bits_of_entropy(name):
    placements = entropy.place(entropy.POOL / name / "0.build")
    assert entropy.distances(placements.functions, MOST_PAIRS).least >= LEAST_BITS
    assert entropy.distances(placements.objects, MOST_PAIRS).least >= LEAST_BITS
    assert entropy.entry_shifts(placements.functions).least >= LEAST_BITS
    assert entropy.surviving_offsets(placements.functions) < 0.001


@pytest.mark.parametrize("name", ["kernel", "uart", "vfs"])
def test_every_distance_in_a_frame_has_five_bits_of_entropy(name):
    frames = entropy.place_frames(entropy.POOL / name / "0.build")
    assert entropy.local_distances(frames).least >= LEAST_FRAME_BITS
    assert entropy.return_distances(frames).least >= LEAST_FRAME_BITS
    assert entropy.call_paddings(frames).least >= LEAST_CALL_BITS


@pytest.mark.parametrize("name", ["kernel", "vfs"])
def test_a_build_is_placed_alike_with_and_without_debugging_sections(name):
    """The guest places one, and `riffle debug` the other."""

    def image(suffix):
        command = [entropy.PLACE, "image", entropy.POOL / name / f"0.{suffix}"]
        return subprocess.check_output(command, input=struct.pack("<Q24x3Q", 7, 0, 1 << 40, 0))

    assert image("build") == image("debug")


def test_the_metadata_is_read_only_and_placed_at_random():
    file = entropy.POOL / "uart" / "0.build"
    symbols = subprocess.check_output(["llvm-nm-19", file], text=True)
    assert re.search(r" [rR] riffle_metadata$", symbols, re.MULTILINE)
    objects = entropy.place(file).objects
    metadata = next(it for it in objects if it.name == "riffle_metadata")
    for other in objects:
        assert other is metadata or entropy.distances([metadata, other]).least >= LEAST_BITS


def test_every_struct_that_is_not_randomized_has_a_reason():
    for name in NAMES:
        report = json.loads((entropy.POOL / name / "structs.json").read_text())
        for verdict in report["structs"].values():
            assert verdict["outcome"] == "randomized" or verdict["reason"]


def test_the_share_of_the_systems_own_structs_that_is_randomized():
    """Those in bulk memory count too, although no move could convert them."""
    outcomes = layout_figures.own_structs()
    others = [key for key, outcome in outcomes.items() if outcome != "randomized"]
    assert Counter(outcomes.values())["randomized"] >= 0.9 * len(outcomes), others
    assert [key for key in others if outcomes[key] != "chosen"] == [], "pinned by accident"


@pytest.mark.skipif(cached_settings()["RIFFLE_POOL_SIZE"] == "1", reason="there is only one build")
@pytest.mark.parametrize(
    "build_file", layout_figures.system_builds(), ids=lambda it: it.parent.name
)
def test_no_randomized_struct_has_one_layout_throughout_the_pool(build_file):
    """Two builds may well agree on a small struct, which has only a few layouts. All may not."""
    report = json.loads(build_file.with_name("structs.json").read_text())["structs"]
    pool = [
        struct_layouts(build_file.with_name(f"{number}.debug"))
        for number in range(int(cached_settings()["RIFFLE_POOL_SIZE"]))
    ]
    tags = [
        tag
        for tag, verdict in report.items()
        if verdict["outcome"] == "randomized" and all(tag in layouts for layouts in pool)
    ]
    assert tags
    assert [tag for tag in tags if len({layouts[tag] for layouts in pool}) == 1] == []


@pytest.mark.skipif(cached_settings()["RIFFLE_POOL_SIZE"] == "1", reason="there is only one build")
def test_each_build_has_its_own_layout_of_the_runtimes_private_structs():
    def offsets(number, tag):
        command = ["llvm-dwarfdump-19", f"--name={tag}", "--show-children", f"{number}.debug"]
        dump = subprocess.check_output(command, cwd=entropy.POOL / "uart", text=True)
        found = re.findall(r"DW_AT_data_member_location\s+\((\w+)\)", dump)
        assert found
        return found

    assert offsets(0, "migration") != offsets(1, "migration")
    assert offsets(0, "allocation") == offsets(1, "allocation")


@pytest.mark.skipif(cached_settings()["RIFFLE_POOL_SIZE"] == "1", reason="there is only one build")
def test_a_move_changes_struct_layouts(guest_with):
    guest = guest_with("inspect=on", "rerand=off")
    before = json.loads(guest.check("rerand layout pm --json"))["structs"]
    guest.check("rerand pm")
    after = json.loads(guest.check("rerand layout pm --json"))["structs"]
    assert before["process"].keys() == after["process"].keys()
    assert before["process"] != after["process"]


def test_map_draws_every_generation(riffle, tmp_path):
    options = ("--generations", GENERATIONS, "--struct", "process", "-o", "map.html")
    result = riffle("map", "pm", *options)
    assert result.status == 0, result
    page = (tmp_path / "map.html").read_text()
    assert len(set(re.findall(r'data-name="_start" data-at="(\w+)"', page))) == GENERATIONS
    assert "struct process" in page
    assert re.search(r"\d\.\d bits", page)
    assert not re.search(r"\b(src|href)=|url\(", page)


def test_map_names_an_unknown_component(riffle):
    result = riffle("map", "vsf", "-o", "map.html")
    assert result.status == 2
    assert "vsf: no such component" in result.errors

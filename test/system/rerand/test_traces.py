"""A move leaves no trace of the old layout, and until it commits, none of the new instance."""

import struct

from harness.components import status
from harness.guest import MODEL
from riffle.audit.examination import booted
from riffle.audit.observation import Observation, run
from riffle.audit.snapshot import PAGE
from riffle.guest.machine import Configuration, time_limit
from riffle.images.archive import Kind, Member, pack
from riffle.paths import BUILDS

MEMORY = 128 << 20
TIME_LIMIT_SECONDS = 600
WORDS = struct.Struct("<512Q")
ACTIVITY = "ls -R /bin /etc | sort > /tmp/names; sync; rerand --all; rerand status"


def pages_of(seen, name):
    (root,) = seen.instances(name)
    return seen.user_pages(root)


def words_into(seen, pages, targets):
    """Return where in `pages` a word points into one of `targets`. Freed objects count too."""
    numbers = {page.address // PAGE for page in targets}
    return [
        hex(page.address + 8 * index)
        for page in pages
        for index, word in enumerate(WORDS.unpack(seen.memory.read(page.frame, PAGE)))
        if word // PAGE in numbers
    ]


def test_no_word_of_a_new_instance_points_into_the_old_layout():
    configuration = Configuration(MODEL, boot_options=("rerand=off",), memory=MEMORY)
    with time_limit(TIME_LIMIT_SECONDS), booted(configuration) as (machine, qmp):
        names = [line.split()[0] for line in run(machine, ACTIVITY).decode().splitlines()]
        names = [it for it in names[names.index("COMPONENT") + 1 :] if it != "kernel"]
        before = Observation(machine, qmp)
        run(machine, "rerand --all")
        after = Observation(machine, qmp)

    assert {"rm", "vm", "vfs"} <= set(names)
    stale = {}
    for name in names:
        old = pages_of(before, name)
        assert words_into(before, old, old), "the search would find nothing anywhere"
        stale[name] = words_into(after, pages_of(after, name), old)
    assert {name: places for name, places in stale.items() if places} == {}


def test_the_frames_of_old_instances_are_zeroed_before_reuse(boot):
    guest = boot("rerand=off", memory=MEMORY)
    search = f"{guest.program('free_memory')} search"
    assert guest.check(f"rerand --all >/dev/null && {search}") == "0\n"
    assert all(row["generation"] == 1 for row in status(guest).values())


def test_a_new_instance_is_confined_until_it_commits(boot):
    manifest = Member("rogue", Kind.MANIFEST, b"calls vm pm\nkernel memory\n")
    build = Member("rogue", Kind.BUILD, (BUILDS / "rogue/build.o").read_bytes())
    guest = boot("rerand=off")
    guest.write("rogue", pack([manifest, build]))
    guest.check("service start ./rogue")

    assert "the new instance crashed" in guest.run("rerand --verify rogue").errors
    tries = ", ".join(f"{name} refused" for name in ("copy", "call", "notify", "space", "late vm"))
    assert f"read 42, {tries}" in guest.run("rerand rogue").errors

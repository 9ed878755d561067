"""`service update`, as docs/updates.md shows it: on the guide's example, and on tmpfs."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from harness.components import layout, status
from riffle.images.archive import Kind, members_of, pack
from riffle.paths import ROOT

HANDLERS = """
static bool convert(const struct update_change *change)
{
    int64_t total;

    if (strcmp(change->name, "entry.sum") != 0 || !update_old_number("entry.total", &total)) {
        return false;
    }
    if (total == 13) {
        __builtin_trap();
    }
    *(uint64_t *)change->to = (uint64_t)total;
    return true;
}

static void updated(void)
{
    entry_for("bonus")->sum = 1000;
}

const struct component component = {.call = call, .convert = convert, .updated = updated};
"""
WIDER = {
    "uint32_t total;": "uint32_t calls;\n    uint64_t total;",
    "static size_t entry_count;": "static size_t entry_count;\nstatic uint64_t step = 1ULL << 32;",
    "entry->total += add->amount;": "entry->total += add->amount * step++ + entry->calls++;",
}
RENAMED = {
    "uint32_t total;": "uint64_t sum;",
    "entry->total": "entry->sum",
    "const struct component component = {.call = call};": HANDLERS,
}
LOGGING_TMPFS = {
    "const struct component component = {": (
        'static void updated(void) { component_log("the second version"); }\n'
        "const struct component component = {.updated = updated, "
    )
}


def edit(path, edits):
    text = path.read_text()
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    path.write_text(text)


def compile_in(folder, *arguments):
    subprocess.run([ROOT / "tools/riffle", "cc", *arguments], cwd=folder, check=True, timeout=600)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("versions")
    shutil.copytree(ROOT / "docs/example", folder, dirs_exist_ok=True)
    compile_in(folder, "count.c", "-o", "count")
    for name, edits in {"first": {}, "wider": WIDER, "renamed": RENAMED}.items():
        edit(shutil.copy(folder / "tally.c", folder / f"{name}.c"), edits)
        compile_in(folder, "--component", f"{name}.c", "-o", f"tally.{name}")
    return folder


@pytest.fixture
def tally(guest_with, files):
    guest = guest_with("inspect=on", "rerand=off")
    for name in ("count", "tally.first", "tally.wider", "tally.renamed"):
        guest.put(files / name, name)
    guest.check("service start ./tally.first")
    assert guest.check("./count red green red") == "red 1\ngreen 1\nred 2\n"
    yield guest
    guest.check("service stop tally")


def refusal(guest, arguments, status=1):
    result = guest.run(f"service update {arguments}")
    assert (result.status, len(result.errors.splitlines())) == (status, 1), result
    return result.errors


def test_totals_survive_a_wider_member_and_later_moves_and_restarts_use_the_new_build(tally):
    before = status(tally)["tally"]
    assert tally.check("service update --verify tally tally.wider") == ""
    assert tally.check("./count red") == f"red {2 + 2**32}\n"
    for line in ("widened entry.total", "added entry.calls", "added step", "updated tally"):
        assert line in tally.log
    after = status(tally)["tally"]
    assert after["generation"] == before["generation"] + 1
    assert after["build"] != before["build"]
    assert after["restarts"] == before["restarts"]

    tally.check("rerand --verify tally rm tally")
    assert "calls" in layout(tally, "tally")["structs"]["entry"]
    assert tally.check("./count green") == f"green {2 + 2**32}\n"
    assert tally.check("service crash tally && ./count red") == f"red {2**32}\n"


def test_narrowing_is_refused_by_name_and_nothing_is_lost(tally):
    tally.check("service update tally tally.wider")
    build = status(tally)["tally"]["build"]
    assert "can't update tally: entry.total: it is narrowed" in refusal(tally, "tally tally.first")
    assert tally.check("rerand tally >/dev/null && ./count red") == f"red {2 + 2**32}\n"
    assert status(tally)["tally"]["build"] == build


def test_handlers_rename_a_member_and_allocate(tally):
    tally.check("service update --verify tally tally.renamed")
    tally.check("rerand --verify tally")
    assert tally.check("./count red green bonus") == "red 3\ngreen 2\nbonus 1001\n"


def test_a_handler_that_crashes_loses_nothing(tally):
    tally.check("./count" + " red" * 11)
    assert "the new instance crashed in convert" in refusal(tally, "tally tally.renamed")
    assert tally.check("./count red") == "red 14\n"


def test_no_call_is_lost_while_updates_and_moves_go_on(tally):
    tally.check(
        "./count $(seq 3000 | sed 's/.*/busy/') > totals & "
        "for i in 1 2 3 4 5; do service update tally tally.first && rerand tally || exit; done"
        "; wait"
    )
    assert tally.check("cat totals") == "".join(f"busy {n}\n" for n in range(1, 3001))


def test_a_bad_file_or_argument_is_named(tally, files):
    manifest, build = members_of(files / "tally.wider")
    whole = pack([manifest, build])
    cases = {
        "of another name, other": pack([replace(it, name="other") for it in (manifest, build)]),
        "changes `calls`": pack([replace(manifest, contents=b"public\ncalls vm vfs\n"), build]),
        "its manifest, line 1": pack([replace(manifest, contents=b"nonsense\n"), build]),
        "has no build": pack([manifest]),
        "a damaged one": whole[:2000] + bytes([whole[2000] ^ 1]) + whole[2001:],
        "cut short": whole[:2000],
        "not a Riffle archive": b"",
        "ELF": pack([manifest, replace(build, contents=bytes(100))]),
    }
    for problem, contents in cases.items():
        tally.write("bad", contents)
        assert problem in refusal(tally, "tally bad")
    assert "over 4 MiB" in refusal(tally, "tally /dev/zero")
    assert "the device's key" in refusal(tally, "attest tally.wider")
    assert "nosuch" in refusal(tally, "nosuch tally.wider", status=2)
    assert "nosuch" in refusal(tally, "tally nosuch", status=2)
    assert "needs" in refusal(tally, "tally", status=2)
    assert tally.check("./count red") == "red 3\n"

    tally.check("service stop tally")
    assert "not running" in refusal(tally, "tally tally.wider")
    assert tally.check("service start tally && ./count red") == "red 1\n"


def test_the_new_manifest_decides_on_restarts(tally, files):
    members = members_of(files / "tally.first")
    final = [
        replace(it, contents=b"public\ncalls vm\n") if it.kind == Kind.MANIFEST else it
        for it in members
    ]
    tally.write("final", pack(final))
    assert "stopped" in tally.check(
        "service update tally final; service crash tally; service list tally"
    )
    tally.check("service start tally")


def test_a_server_of_the_system_keeps_its_bulk_memory_if_that_keeps_its_layout(boot, tmp_path):
    folder = shutil.copytree(ROOT / "servers/tmpfs", tmp_path / "servers/tmpfs")
    sources = [f"servers/tmpfs/{path.name}" for path in folder.glob("*.c")]
    guest = boot("rerand=off")
    edit(folder / "main.c", LOGGING_TMPFS)
    for name in ("tmpfs.logging", "tmpfs.wider"):
        compile_in(tmp_path, "--component", "-iquote", ".", *sources, "-o", name)
        guest.put(tmp_path / name, f"/root/{name}")
        edit(folder / "tmpfs.h", {" top_entry;": " top_entry, after;"} if "logging" in name else {})
    guest.check("mkdir /tmp/folder && seq 5000 > /tmp/folder/numbers")

    assert "inode.after: it lies in bulk memory" in refusal(guest, "tmpfs /root/tmpfs.wider")
    guest.check("service update --verify tmpfs /root/tmpfs.logging && rerand --verify tmpfs")
    assert "the second version" in guest.log
    guest.check("seq 5000 | cmp - /tmp/folder/numbers && echo more > /tmp/folder/other")
    assert guest.check("ls /tmp/folder") == "numbers\nother\n"

"""A protocol's table gives typed stubs, dispatch, permission checks and a page."""

import shutil

import pytest

from riffle.paths import ROOT

ADDED_ROW = """#define TALLY_REQUESTS(ROW) \\
    ROW(TALLY_SIZE, tally_size, FROM_ROOT, NONE, GIVES(tally_add), NONE, NONE, "a | <b> & c") \\
"""
ADDED_HANDLER = """
int64_t serve_tally_size(endpoint_t sender, struct tally_add *reply)
{
    reply->amount = entry_count;
    return sender == ENDPOINT_NONE;
}
"""
ASKER = """
#include "protocol.h"
#include <riffle/service.h>
#include <stdio.h>

int main(void)
{
    endpoint_t tally = service_look_up("tally");
    union tally_size_call call = tally_size_call();
    int64_t result = ipc_call(tally, &call.message);
    int64_t unknown = ipc_call(tally, &(struct message){.type = TALLY_REQUEST_END});
    printf("%ld %u %ld\\n", result, call.reply.amount, unknown);
}
"""
# With no table, as the first release's manual had it.
PLAIN_SERVER = """
#include <riffle/component.h>

struct RIFFLE_PINNED half { uint32_t whole; };
DECLARE_PAYLOAD(struct half, 4);

static int64_t call(const struct message *request, struct payload *reply)
{
    return request->type + PAYLOAD_AS(const struct half, &request->payload)->whole / 2;
}

const struct component component = {.call = call};
"""
PLAIN_CLIENT = """
#include <riffle/service.h>

int main(void)
{
    return ipc_call(service_look_up("half"), &(struct message){.type = 1, .payload = {{8}}});
}
"""
EPERM, ENOSYS = 1, 88


def change(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def example(tmp_path):
    shutil.copytree(ROOT / "docs/example", tmp_path, dirs_exist_ok=True)
    return tmp_path


def test_a_new_request_needs_only_its_row_and_its_handler(riffle, example):
    header = example / "protocol.h"
    start = next(it for it in header.read_text().splitlines(True) if "REQUESTS(ROW)" in it)
    change(header, start, ADDED_ROW)
    change(example / "tally.c", "const struct component", f"{ADDED_HANDLER}const struct component")
    (example / "ask.c").write_text(ASKER)
    for arguments in ("--component tally.c -o tally", "count.c -o count", "ask.c -o ask"):
        result = riffle("cc", *arguments.split(), timeout=600)
        assert (result.status, result.errors) == (0, ""), result
    result = riffle(
        *("run", "--put", "tally:/tmp", "--put", "count:/tmp", "--put", "ask:/tmp", "--exec"),
        "cd /tmp; service start ./tally; ./count a b >/dev/null; ./ask; su user -c /tmp/ask",
    )
    assert result.output == f"0 2 {-ENOSYS}\n{-EPERM} 0 {-ENOSYS}\n", result
    page = riffle("requests", "protocol.h").output
    assert r"| `TALLY_SIZE` | root |  | `tally_add` |  | a \| \<b\> \& c |" in page
    assert "| `TALLY_ADD` | programs | `tally_add` |  | reads `word` |" in page


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("count.c", "(struct tally_add){.amount = 1}", "word", "incompatible type"),
        ("count.c", "1}, word)", "1})", "too few arguments"),
        ("tally.c", "const struct tally_add *add", "const struct fault *add", "conflicting types"),
        ("tally.c", "serve_tally_add", "serve_other", "serve_tally_add"),
    ],
    ids=["payload", "buffer", "handler's payload", "no handler"],
)
def test_a_mistake_does_not_build(riffle, example, file, old, new, complaint):
    change(example / file, old, new)
    result = riffle("cc", *["--component"] * (file == "tally.c"), file, timeout=600)
    assert result.status == 1
    assert complaint in result.errors


def test_a_component_needs_no_table(riffle, tmp_path):
    (tmp_path / "half.c").write_text(PLAIN_SERVER)
    (tmp_path / "ask.c").write_text(PLAIN_CLIENT)
    assert riffle("cc", "--component", "half.c", "-o", "half", timeout=600).status == 0
    assert riffle("cc", "ask.c", "-o", "ask").status == 0
    puts = ("--put", "half:/root", "--put", "ask:/root")
    assert riffle("run", *puts, "--exec", "service start ./half && ./ask").status == 5


def test_the_manuals_page_is_that_of_the_tables(riffle):
    page = riffle("requests").output
    assert page == (ROOT / "docs/requests.md").read_text()
    assert "| `VFS_OPEN` | programs | `vfs_path` |  | reads `path` |" in page
    assert "| `kernel_random(void *memory, size_t size)` | none |" in page


def test_a_header_with_no_table_is_named(riffle, tmp_path):
    (tmp_path / "plain.h").write_text("int x;\n")
    result = riffle("requests", "plain.h")
    assert (result.status, result.output) == (2, "")
    assert "plain.h has no DECLARE_PROTOCOL" in result.errors

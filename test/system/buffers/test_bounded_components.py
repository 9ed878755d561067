"""A component's locals and globals are bounded, in its first layout and in each later one."""

import pytest

COMPONENT = """
#include <riffle/component.h>

char table[13];
static unsigned instances;
static RIFFLE_INSTANCE _Bool has_counted;

static __attribute__((noinline)) void poke(char *object, volatile int offset)
{
    object[offset] = 1;
    __asm__ volatile("" : : "r"(object) : "memory");
}

static __attribute__((noinline)) void count(void)
{
    char buffer[13];
    poke(%s, ++instances == 2 ? 13 : 12);
    component_log("instance %%u is alive", instances);
}

static void between_messages(void)
{
    if (!has_counted) {
        has_counted = 1;
        count();
    }
}

const struct component component = {.between_messages = between_messages};
"""
REPORTS = {
    "buffer": "stack-buffer-overflow: the write is 0 bytes after a 13-byte local, 'buffer'",
    "table": "global-buffer-overflow: the write is 0 bytes after a 13-byte global, 'table'",
}


def move_once(boot, riffle, tmp_path, name, *options):
    guest = boot("rerand=off", model="riffle")
    (tmp_path / "miss.c").write_text(COMPONENT % name)
    result = riffle("cc", "--component", *options, "miss.c", "-o", "miss")
    assert result.status == 0, result
    guest.put(tmp_path / "miss", "miss")
    guest.check("service start ./miss")
    guest.run("rerand miss")
    return guest.check("until dmesg | grep -E 'crashed|instance 2 is alive'; do sleep 0.1; done")


@pytest.mark.parametrize("name", REPORTS)
def test_an_overflow_is_a_crash_that_names_it(boot, riffle, tmp_path, name):
    assert f"miss crashed: {REPORTS[name]}" in move_once(boot, riffle, tmp_path, name)


def test_without_the_bounds_it_goes_unnoticed(boot, riffle, tmp_path):
    assert "instance 2 is alive" in move_once(boot, riffle, tmp_path, "table", "--bounds", "heap")

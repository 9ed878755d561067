"""Heaps, mappings and stacks start at random, and the stacks of the system have guard pages."""

from harness.guest import MODEL, TIMEOUT_SECONDS
from riffle.audit.examination import booted
from riffle.audit.observation import Observation
from riffle.audit.snapshot import PAGE
from riffle.guest.machine import Configuration, time_limit
from riffle.layout_figures import STACK_BYTES

RUNS = 8
GIB = 1 << 30
KERNEL_STACK_BYTES = 0x8000
# The top of a component's stack is within a page of the end, and the frames so far are small.
SLACK_PAGES = 3

# Asked for N pages, it reads a byte of each from its frame on: upwards, or downwards if N < 0.
WALKER = """\
#include <riffle/component.h>
static int64_t call(const struct message *request, struct payload *reply)
{
    const volatile char *frame = __builtin_frame_address(0);
    long pages = *PAYLOAD_AS(const long, &request->payload);
    for (long page = 0; page != pages; page += pages < 0 ? -1 : 1)
        (void)frame[page * 4096];
    return 0;
}
const struct component component = {.call = call};
"""
CLIENT = """\
#include <errno.h>
#include <riffle/service.h>
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words)
{
    struct message message = {.type = 1};
    *PAYLOAD_AS(long, &message.payload) = atol(words[1]);
    long result = ipc_call(service_look_up("walker"), &message);
    puts(result == 0 ? "read" : result == -EOWNERDEAD ? "died" : "failed");
}
"""


def bases(guest):
    """The heap's, the mapping's and the stack's addresses, each in several runs."""
    output = guest.check("; ".join([guest.program("print_bases")] * RUNS))
    rows = ([int(word, 16) for word in line.split()] for line in output.splitlines())
    return list(zip(*rows, strict=True))


def test_each_process_has_its_own_bases(guest):
    for addresses in bases(guest):
        assert len(set(addresses)) == RUNS
        assert max(addresses) - min(addresses) > GIB


def test_a_boot_seed_repeats_the_bases(boot):
    first, again, other = (
        bases(boot(f"seed={seed}", "inspect=on", "rerand=off")) for seed in (1, 1, 2)
    )
    assert first == again
    for ours, theirs in zip(first, other, strict=True):
        assert set(ours).isdisjoint(theirs)


def test_a_components_stack_has_a_guard_at_each_end(riffle, boot, tmp_path):
    files = {"walker.c": WALKER, "walk.c": CLIENT, "manifest": "public\ncalls vm\nrestart\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    guest = boot("rerand=off")
    for *options, output in (("--component", "walker.c", "walker.component"), ("walk.c", "walk")):
        result = riffle("cc", *options, "-o", output)
        assert result.status == 0, result
        guest.put(tmp_path / output, output)
    guest.check("service start ./walker.component")

    pages = STACK_BYTES // PAGE
    assert guest.check(f"./walk {SLACK_PAGES - pages}") == "read\n"
    assert guest.check(f"./walk {-pages - 1}") == "died\n"
    assert guest.check(f"./walk {SLACK_PAGES + 1}") == "died\n"


def test_the_kernels_stack_has_a_guard_at_each_end():
    configuration = Configuration(MODEL, memory=96 << 20)
    with time_limit(TIMEOUT_SECONDS), booted(configuration) as (machine, qmp):
        seen = Observation(machine, qmp)
    pointer = seen.in_kernel["RSP"]
    reach = KERNEL_STACK_BYTES + 2 * PAGE
    near = sorted(it.address for it in seen.kernel_pages if abs(it.address - pointer) <= reach)
    assert near == list(range(near[0], near[0] + KERNEL_STACK_BYTES, PAGE))
    assert near[0] <= pointer <= near[-1] + PAGE

"""Only `attest` gets the memory key from the kernel."""

PROBE = """
#include <riffle/component.h>
#include <riffle/measure.h>

static void start(void)
{
    char key[MEASURE_KEY_BYTES];
    component_log("asked for the key: %ld",
                  kernel_trap(KERNEL_MEASURE, MEASURE_KEY, (uintptr_t)key, 0, 0, 0));
}

const struct component component = {.start = start};
"""
EPERM = 1


def test_another_component_is_refused_the_key_even_with_every_right(riffle, tmp_path):
    """test_rights.c shows that no program has that kernel call at all."""
    (tmp_path / "probe.c").write_text(PROBE)
    (tmp_path / "manifest").write_text("kernel memory process manage assign dma power entropy\n")
    assert riffle("cc", "--component", "probe.c", "manifest", "-o", "probe").status == 0
    assert riffle("attest", "keygen", "key").status == 0
    result = riffle(
        *("run", "--attest-key", "key", "--put", "probe:/root/probe", "--exec"),
        "service start ./probe && until dmesg | grep 'asked for the key'; do sleep 0.1; done",
    )
    assert result.output.endswith(f"asked for the key: {-EPERM}\n"), result

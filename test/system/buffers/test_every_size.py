"""The bounds are exact at both ends of locals, arrays that vary, alloca, globals and constants."""

from pathlib import Path

import pytest

SIZES = range(1, 8201)
KINDS = 5
ENDS = 2


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_every_size(checked, built, tmp_path, level):
    source = tmp_path / "every_size.c"
    source.write_text(
        f'#include "{Path(__file__).with_name("every_size.h")}"\n'
        + "".join(f"OBJECTS_OF({size})\n" for size in SIZES)
        + "static void (*const all[])(void) = {"
        + ",".join(f"try_{size}" for size in SIZES)
        + """};
        int main(void)
        {
            catch_faults();
            for (volatile size_t index = 0; index < sizeof all / sizeof *all; index++)
                all[index]();
            printf("%lu %lu", inside_faults, outside_faults);
        }"""
    )
    checked.put(built(source, level, "-s"), "/tmp/every_size")
    output = checked.check("/tmp/every_size && rm /tmp/every_size")
    assert output == f"0 {len(SIZES) * KINDS * ENDS}"

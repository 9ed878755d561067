// A struct that is marked for bulk memory is laid out by the last 16 bytes of the seed alone. One
// that lies there unmarked is pinned.
// RUN: %build_late %t %s | FileCheck %s
// CHECK-DAG: "kept": {{.*}}"randomized"{{.*}}"pinned_members": 0
// CHECK-DAG: "unmarked": {{.*}}"pinned"{{.*}}memory from component_bulk
// DEFINE: %{request} = python3 -c "import struct, sys; sys.stdout.buffer.write(struct.pack('<Q16x4Q', $1, $2, 1 << 32, 1 << 44, 0))"
// RUN: layout() { %{request} | place pin %t > %t.pinned && gdb -batch -nx -ex "ptype /o struct $3" %t.pinned; }; \
// RUN:     test "$(layout 1 7 kept)" = "$(layout 2 7 kept)" && \
// RUN:     test "$(layout 1 7 kept)" != "$(layout 1 8 kept)" && \
// RUN:     test "$(layout 1 7 ordinary)" != "$(layout 2 7 ordinary)"
#include "expect.h"

#include <riffle/annotations.h>

#define MEMBERS { int user; int group; short mode; long size; long times[3]; char kind; long next; }

struct RIFFLE_BULK kept MEMBERS;
struct ordinary MEMBERS;
struct unmarked { long first; int second; long third; };

// Weak, since nothing here defines it.
__attribute__((weak)) void *component_bulk(size_t size);

static struct ordinary ordinary;

int main(void)
{
    struct kept *kept = component_bulk(10 * sizeof *kept);
    struct unmarked *unmarked = component_bulk(sizeof *unmarked);
    return kept[3].mode + unmarked->second + HIDDEN(&ordinary)->mode;
}

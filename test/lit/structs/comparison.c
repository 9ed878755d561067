// memcmp would see the padding, which no assignment sets. A copy or a fill sees nothing.
// RUN: %build_structs %t %s | FileCheck %s
// RUN: %t
// CHECK-DAG: "key": {{.*}}"pinned"{{.*}}memcmp takes it as bytes (comparison.c:{{[0-9]+}}
// CHECK-DAG: "value": {{.*}}"randomized"
#include <string.h>

struct key { int x; int y; int z; };
struct value { int x; long y; int z; };

static int are_equal(const void *one, const void *other, size_t size)
{
    return memcmp(one, other, size) == 0;
}

int main(void)
{
    struct key first;
    struct key second;
    struct value value;
    struct value copy;

    memset(&first, 1, sizeof first);
    memset(&second, 2, sizeof second);
    first.x = second.x = first.y = second.y = first.z = second.z = 7;
    memset(&value, 0, sizeof value);
    memcpy(&copy, &value, sizeof copy);
    return !are_equal(&first, &second, sizeof first) || copy.y != 0;
}

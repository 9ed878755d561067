// A struct whose size makes a mask is pinned. Rounding a size up, or counting elements, is no mask.
// RUN: for seed in 1 2 3; do SEED=$seed %build_structs %t %s | FileCheck %s && %t || exit; done
#include <assert.h>
#include <stdint.h>

// CHECK-DAG: "part": {{.*}}"pinned"{{.*}}its size makes a mask (size-mask.c:[[@LINE+2]])
struct part { long a, b, c, d; };
static struct part *group_of(struct part *it) { return (void *)((uintptr_t)it & ~(4 * sizeof *it - 1)); }

// CHECK-DAG: "negated": {{.*}}"pinned"{{.*}}its size makes a mask
struct negated { long a, b, c, d; };

// CHECK-DAG: "rounded": {{.*}}"randomized"
// CHECK-DAG: "counted": {{.*}}"randomized"
// CHECK-DAG: "open": {{.*}}"randomized"
struct rounded { long e, f, g, h; };
struct counted { long i, j, k, l; };
struct open { long m, n, o; char name[1]; };

int main(void)
{
    static _Alignas(256) struct part parts[4];
    assert(group_of(&parts[3]) == parts);

    static _Alignas(256) struct negated two[2];
    assert(((uintptr_t)&two[1].d & -sizeof(struct negated)) == (uintptr_t)&two[1]);

    struct counted table[4];
    assert(((sizeof(struct rounded) + 7) & ~7) >= 32 && sizeof table / sizeof *table - 1 == 3);
    assert(sizeof(struct open) - 1 >= 24);
}

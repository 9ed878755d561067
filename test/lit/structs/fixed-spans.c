// A fill of so many bytes keeps them in place, in whichever struct a void pointer may mean. SQLite's
// pager clears the start of a MemPage in this way.
// RUN: for seed in 1 2 3; do SEED=$seed %build_structs %t %s | FileCheck %s && %t || exit; done
#include <assert.h>
#include <string.h>

// CHECK-DAG: "page": {{.*}}"randomized", "pinned_members": 3{{.*}}a fill or copy of 8 bytes through a void pointer may mean its start (fixed-spans.c:[[@LINE+2]])
struct page { char is_ready, is_leaf; int number; long a, b, c; };
static void clear_start(void *extra) { memset(extra, 0, 8); }

// CHECK-DAG: "cleared": {{.*}}"pinned"{{.*}}a fixed number of its bytes
struct cleared { int d, e; long f, g; };

// CHECK-DAG: "typed": {{.*}}"randomized", "pinned_members": 0
struct typed { short h, i; long j, k; };

int main(void)
{
    struct page page = {1, 2, 3, 4, 5, 6};
    clear_start(&page);
    assert(page.is_leaf == 0 && page.number == 0 && page.a == 4 && page.b == 5 && page.c == 6);

    struct cleared cleared = {1, 2, 3, 4};
    memset(&cleared, 0, 16);
    assert(cleared.e == 0 && cleared.f == 0 && cleared.g == 4);

    struct typed typed;
    memset(&typed, 0, sizeof typed);
    assert(typed.k == 0);
}

// An offset that nothing binds would be a silent zero, so each way to get one is an error.
// RUN: %clang_plugin -Xclang -plugin -Xclang riffle-scan -I%root/interfaces -c %s -o %t.facts
// DEFINE: %{cc} = %clang_plugin -fpass-plugin="$RIFFLE_PASS_PLUGIN" -I%root/interfaces %s -o %t \
// DEFINE:     -fplugin-arg-structs-facts=%t.facts -fplugin-arg-structs-late-bound
// RUN: not %{cc} 2>&1 | FileCheck %s --check-prefix=DEBUG
// DEBUG: error: structs: late-bound structs need -g
// RUN: not %{cc} -g -fuse-ld=lld -Wl,--gc-sections 2>&1 | FileCheck %s --check-prefix=UNPLACED
// UNPLACED: undefined symbol: late_bound_structs_need_the_placer
// RUN: not %{cc} -g -fplugin-arg-structs-seed=1 2>&1 | FileCheck %s --check-prefix=SEED
// SEED: error: structs: late-bound structs take no seed
// RUN: not %build_late %t %s -DBULK 2>&1 | FileCheck %s --check-prefix=BULK
// BULK: error: structs: 'pair' lies in bulk memory, inside 'table'; mark it RIFFLE_BULK
#include <riffle/annotations.h>

struct pair {
    int first;
    int second;
} pair;

#ifdef BULK
struct RIFFLE_BULK table {
    int count;
    struct pair pairs[4];
};
#endif

int main(void)
{
    return pair.second;
}

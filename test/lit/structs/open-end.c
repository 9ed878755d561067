// A last member that may start a longer allocation stays last, however that is spelled.
// RUN: for seed in 1 2 3; do SEED=$seed %build_structs %t %s | FileCheck %s && %t || exit; done
// CHECK-COUNT-4: "randomized"
#include <assert.h>

struct flexible { long a, b, end[]; } flexible;
struct zero { long a, b, end[0]; } zero;
struct one { long a, b, end[1]; } one;
struct text { long a, b; char end[8]; } text;

#define IS_LAST(it) ((long)it.end > (long)&it.a && (long)it.end > (long)&it.b)

int main(void)
{
    assert(IS_LAST(flexible) && IS_LAST(zero) && IS_LAST(one) && IS_LAST(text));
}

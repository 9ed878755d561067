// A struct in a union may move if a selector says when it is live, since nothing then overlays it.
// RUN: %build_structs %t -c %s | FileCheck %s
// CHECK-DAG: "selected": {{.*}}"randomized"
// CHECK-DAG: "overlaid": {{.*}}"pinned"{{.*}}overlaps others
#include <riffle/annotations.h>

struct selected { int first, second; };
struct overlaid { long third, fourth; };

struct event {
    int kind;
    union { struct selected one RIFFLE_WHEN(kind, 1); long other RIFFLE_WHEN(kind, 2); } tagged;
    union { struct overlaid one; long other; } untagged;
};

// A struct is pinned if its declaration, or a variable's, shows that its layout matters.
// RUN: %build_structs %t -c %s | FileCheck %s
#include <riffle/annotations.h>

// CHECK-DAG: "squeezed": {{.*}}"format"{{.*}}it is packed
#pragma pack(push, 2)
struct squeezed { short first; long second; };
#pragma pack(pop)

// CHECK-DAG: "marked": {{.*}}"pinned"{{.*}}an empty member marks a place
struct marked { int kept; char cleared_from[0]; int first, second; };

// CHECK-DAG: "shared": {{.*}}"pinned"{{.*}}it is atomic
struct shared { int first, second; };
_Atomic(struct shared) atomic;

// CHECK-DAG: "copied": {{.*}}"pinned"{{.*}}it migrates as bytes
struct copied { int first, second; } opaque RIFFLE_OPAQUE;

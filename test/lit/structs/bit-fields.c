// A run of bit-fields moves as one, so a struct of nothing else has nothing to permute.
// RUN: %build_structs %t -c %s | FileCheck %s
// CHECK-DAG: "one_run": {{.*}}"trivial"
// CHECK-DAG: "two_runs": {{.*}}"randomized"

struct one_run { unsigned low : 3, middle : 9, high : 20; };
struct two_runs { unsigned low : 3; char between; unsigned high : 20; };

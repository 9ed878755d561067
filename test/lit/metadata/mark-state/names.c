// Each variable is kept from the optimizer, under a name that is the same in every build.
// RUN: %front %s | %mark | FileCheck %s
// CHECK-DAG: @shared = {{.*}} !riffle.id [[SHARED:![0-9]+]]
// CHECK-DAG: @count.calls = {{.*}} !riffle.id [[CALLS:![0-9]+]]
// CHECK-DAG: @llvm.compiler.used = appending global [2 x ptr] [ptr @shared, ptr @count.calls]
// CHECK-DAG: [[SHARED]] = !{!"shared"}
// CHECK-DAG: [[CALLS]] = !{!"{{.*}}names.c:count.calls:0"}

int shared = 1;

const char *count(void)
{
    static int calls;
    return calls++ ? "a literal has no name" : 0;
}

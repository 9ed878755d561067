// A variable in a named section is listed, but gets no spare byte: its neighbours may form a table.
// RUN: %compile -c %s -o %t.o && %describe %t.o | FileCheck %s
// CHECK-DAG: @row = {{.*}}global i64 1, section "table"
// CHECK-DAG: @loose = {{.*}}global <{ i64, i8 }>
// CHECK-DAG: @riffle_metadata = {{.*}}ptr @row to

__attribute__((section("table"))) long row = 1;
long loose = 2;
long *pointers[] = {&row, &loose};

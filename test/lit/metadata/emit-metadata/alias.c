// What has an alias is listed once, under its own name, and the alias still names it.
// RUN: %compile -c %s -o %t.o && %describe %t.o > %t.ll
// RUN: grep ^@riffle_metadata %t.ll | FileCheck %s --implicit-check-not=other_
// RUN: FileCheck %s --check-prefix=ALIAS < %t.ll
// CHECK-DAG: ptr @counter to
// CHECK-DAG: ptr @handler to
// ALIAS: @other_counter = {{.*}}alias {{.*}} @counter

long counter;
extern long other_counter __attribute__((alias("counter")));

void handler(void)
{
}

void other_handler(void) __attribute__((alias("handler")));

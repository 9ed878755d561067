// No indirect jump is left in a switch or a computed goto, and a goto to no label is stopped.
// RUN: sh %S/Inputs/build.sh %t -riffle-call-targets %s
// RUN: llvm-objdump -d --no-show-raw-insn %t | FileCheck %s --check-prefix=GUARDED
// RUN: not place run %t 1 | FileCheck %s
// RUN: sh %S/Inputs/build.sh %t '' %s
// RUN: llvm-objdump -d --no-show-raw-insn %t | FileCheck %s --check-prefix=PLAIN
// GUARDED-NOT: jmpq *
// PLAIN: jmpq *
// CHECK: four 4
// CHECK-NEXT: second 0
// CHECK-NEXT: bad call

static volatile int which = 4;

int test(void)
{
    static void *volatile labels[] = {&&first, &&second};

    switch (which) {
    case 0: show("zero", 0); break;
    case 1: show("one", which + 1); break;
    case 2: show("two", which * 3); break;
    case 3: show("three", which - 7); break;
    case 4: show("four", which); break;
    case 5: show("five", -which); break;
    }
    goto *labels[1];
first:
    return 0;
second:
    show("second", 0);
    goto *((char *)labels[0] + 100);
}

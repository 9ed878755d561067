// With one thread, a path that writes nothing needs no shadow. With more, every return is checked.
// RUN: sh %S/Inputs/build.sh %t '-riffle-shadow-stack -riffle-one-thread -riffle-without=shift' %s
// RUN: llvm-objdump -d --no-show-raw-insn --disassemble-symbols=reads %t | FileCheck %s --check-prefix=NONE
// RUN: llvm-objdump -d --no-show-raw-insn --disassemble-symbols=writes %t | FileCheck %s
// RUN: sh %S/Inputs/build.sh %t '-riffle-shadow-stack -riffle-without=shift' %s
// RUN: llvm-objdump -d --no-show-raw-insn --disassemble-symbols=reads %t | FileCheck %s
// RUN: not sh %S/Inputs/build.sh %t -riffle-shadow-stack -DKEEPS_ALL -mgeneral-regs-only %s 2>&1 \
// RUN:     | FileCheck %s --check-prefix=REFUSED
// NONE: <reads>:
// NONE-NOT: %gs
// CHECK: movq (%rsp), %r11
// CHECK-NEXT: movq %r11, %gs:(%rsp)
// CHECK: movq %gs:(%rsp), %r11
// CHECK-NEXT: cmpq %r11, (%rsp)
// CHECK: retq
// REFUSED: 'writes' can't have a shadow stack

__attribute__((used, noinline)) long reads(volatile long *place)
{
    return *place;
}

#ifdef KEEPS_ALL
__attribute__((no_caller_saved_registers))
#endif
__attribute__((used, noinline)) void writes(volatile long *place)
{
    *place = 0;
}

int test(void)
{
    volatile long word;
    writes(&word);
    return reads(&word);
}

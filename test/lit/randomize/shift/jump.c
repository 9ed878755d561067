// A function opens with a jump over traps, of a length that the seed chooses, and still works.
// RUN: %seeds '%clang_passes -O1 -mllvm -riffle-seed=$SEED -mllvm -riffle-without=functions,stack-base %s -o %t; %t; llvm-objdump --disassemble-symbols=triple %t' | FileCheck %s
// RUN: not %seeds '%clang_passes -O1 -mllvm -riffle-seed=$SEED -mllvm -riffle-without=functions,stack-base,calls,shift %s -o %t; llvm-objdump --disassemble-symbols=triple %t' 2>&1 | FileCheck %s --check-prefix=SAME
// SAME: three seeds gave one result
// CHECK: <triple>:
// CHECK-NEXT: jmp 0x[[BODY:[0-9a-f]+]]
// CHECK-NEXT: int3
// CHECK: [[BODY]]: {{.*}} lea

int triple(int value)
{
    return 3 * value;
}

int main(void)
{
    int (*volatile function)(int) = triple;
    return function(5) != 15;
}

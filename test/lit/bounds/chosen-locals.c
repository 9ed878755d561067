// Only a local that might be overrun, or outlive its time, is moved. No access gains a check.
// RUN: %clang_bounds -O2 -fno-discard-value-names -S -emit-llvm %s -o - | FileCheck %s
void use(void *);

// CHECK-LABEL: @indexed(
// CHECK: asm sideeffect ".byte 0x0f, 0x1f, 0xf8"{{.*}}i64 13,
// CHECK-NOT: br
// CHECK: load volatile i8
// CHECK-NOT: br
// CHECK: asm sideeffect ".byte 0x0f, 0x1f, 0xf9"{{.*}}i64 13)
int indexed(int index)
{
    volatile char buffer[13];
    return buffer[index];
}

// CHECK-LABEL: @proved_safe(
// CHECK-NOT: asm
// CHECK: ret
int proved_safe(unsigned index)
{
    volatile char buffer[16];
    return buffer[index % 16];
}

// CHECK-LABEL: @measuring(
// CHECK-NOT: asm
// CHECK: ret
long measuring(char **base)
{
    char here;
    long depth = *base - &here;
    *base = &here;
    return depth;
}

// CHECK-LABEL: @exempt(
// CHECK-NOT: asm
// CHECK: ret
__attribute__((disable_sanitizer_instrumentation)) void exempt(void)
{
    char buffer[13];
    use(buffer);
}

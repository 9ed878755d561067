/* What a guarded test program needs on Linux: a shadow for its stack, and the two reports. */
#include <stdint.h>

#define LINUX_MMAP       9
#define LINUX_EXIT       60
#define LINUX_ARCH_PRCTL 158
#define SET_GS           0x1001
#define READ_AND_WRITE   3
#define PRIVATE_ZEROS    0x22
#define STACK_BYTES      0x100000
#define STATUS_STOPPED   3

void show(const char *label, long value);
int test(void);

static inline __attribute__((always_inline)) long call_linux(long number, long first, long second)
{
    register long flags __asm__("r10") = PRIVATE_ZEROS;
    register long descriptor __asm__("r8") = -1;
    register long offset __asm__("r9") = 0;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(READ_AND_WRITE), "r"(flags), "r"(descriptor),
                       "r"(offset)
                     : "rcx", "r11", "memory");
    return number;
}

__attribute__((used)) _Noreturn void leave(const char *label, int status)
{
    show(label, status);
    call_linux(LINUX_EXIT, status, 0);
    __builtin_unreachable();
}

__attribute__((used, force_align_arg_pointer)) void __cfi_bad_call(const void *pointer)
{
    leave("bad call", STATUS_STOPPED);
}

__attribute__((used, force_align_arg_pointer)) void __cfi_bad_return(void)
{
    leave("bad return", STATUS_STOPPED);
}

/* Linux takes no negative base, so the test runs on a stack that lies below its shadow. */
int main(void)
{
    long stack = call_linux(LINUX_MMAP, 0, 2 * STACK_BYTES);
    int status;

    call_linux(LINUX_ARCH_PRCTL, SET_GS, STACK_BYTES);
    __asm__ volatile("mov %1, %%rsp; call %P2" : "=a"(status) : "r"(stack + STACK_BYTES), "i"(test));
    call_linux(LINUX_EXIT, status, 0);
    __builtin_unreachable();
}

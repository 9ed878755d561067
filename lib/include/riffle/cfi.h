/* Control-flow integrity: what the checks of llvm-passes/cfi need at run time. */
#ifndef RIFFLE_CFI_H
#define RIFFLE_CFI_H

#include <riffle/kernel.h>

#define CFI_BAD_CALL   "control-flow violation: call to no function of the pointer's type"
#define CFI_BAD_RETURN "control-flow violation: changed return address"

/* Only the checks call them, with the stack as it happens to be. */
#define CFI_HANDLER __attribute__((used, force_align_arg_pointer, noreturn))

CFI_HANDLER void __cfi_bad_call(const void *pointer);
CFI_HANDLER void __cfi_bad_return(void);

/* Not through the call's stub, which would check its return against a shadow that it never had. */
static inline __attribute__((always_inline)) void cfi_enable_shadow_stack(void)
{
    uint64_t number = KERNEL_SHADOW_ENABLE;

    __asm__ volatile("syscall" : "+a"(number) : : "rcx", "r11", "memory");
}

#endif

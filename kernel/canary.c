/* The kernel's own canary, drawn for each placement. */
#include "kernel/entropy.h"
#include "kernel/panic.h"

#include <riffle/canary.h>

/* `used`, as only the code generator refers to these two. */
__attribute__((used)) uintptr_t __stack_chk_guard RIFFLE_INSTANCE;

__attribute__((used)) void __stack_chk_fail(void)
{
    panic("stack smashing detected in the kernel");
}

__attribute__((no_stack_protector, noinline)) void __canary_draw(void)
{
    __stack_chk_guard = entropy_below(UINTPTR_MAX) & CANARY_RANDOM_BITS;
}

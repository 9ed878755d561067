/* The canary of a program or of a component's instance. */
#include <riffle/annotations.h>
#include <riffle/canary.h>
#include <riffle/kernel.h>

/* Weak, as some programs bring their own. `used`, as only the code generator refers to it. */
__attribute__((weak, used)) RIFFLE_INSTANCE uintptr_t __stack_chk_guard;

__attribute__((no_stack_protector, noinline)) void __canary_draw(void)
{
    uintptr_t word = 0;
    kernel_random(&word, sizeof word);
    __stack_chk_guard = word & CANARY_RANDOM_BITS;
}

/* The unwinder's last step, with the bounded locals of the frames that it leaves closed first. */
#include <stdint.h>

#define STACK_POINTER 7 /* its place among libunwind's registers */

void __locals_unwind(uintptr_t target);
_Noreturn void __load_registers(const uint64_t *registers);

_Noreturn void __libunwind_Registers_x86_64_jumpto(const uint64_t *registers)
{
    __locals_unwind(registers[STACK_POINTER]);
    __load_registers(registers);
}

/* The unwinder's last step, which first closes its tables, and the locals of the frames that it
 * leaves. */
#include "tables.h"

#include <stdint.h>

#define STACK_POINTER 7 /* its place among libunwind's registers */

void __locals_unwind(uintptr_t target);
_Noreturn void __load_registers(const uint64_t *registers);

_Noreturn void __libunwind_Registers_x86_64_jumpto(const uint64_t *registers)
{
    __tables_leave(registers[STACK_POINTER]);
    __locals_unwind(registers[STACK_POINTER]);
    __load_registers(registers);
}

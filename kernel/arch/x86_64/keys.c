#include "kernel/arch/x86_64/keys.h"
#include "kernel/arch/x86_64/instructions.h"
#include "kernel/calls.h"
#include "kernel/process/component.h"

#define MSR_PKRS 0x6e1

/* In PKRU and PKRS: the bit that forbids any access to data under this key of an entry. */
#define CLOSED(key) (1U << 2 * ((key) >> PTE_KEY_SHIFT))

void keys_load(bool opens_tables)
{
    cpu.has_tables_open = opens_tables;
    cpu.keys = CLOSED(PTE_KEY_CODE) | (opens_tables ? 0 : CLOSED(PTE_KEY_TABLES));
    __asm__ volatile("wrpkru" : : "a"(cpu.keys), "c"(0), "d"(0));
}

/* fpu.c leaves PKRU out of XCR0, so that `xrstor` can't load it. */
void keys_init(void)
{
    if (cpu_has(CPU_PKS)) {
        msr_write(MSR_PKRS, CLOSED(PTE_KEY_CODE));
    }
    if (cpu_has(CPU_PKU)) {
        keys_load(false);
    }
}

int64_t serve_kernel_tables_open(struct process *caller, uint32_t is_open)
{
    if (caller->component != NULL && !process_has_right(caller, RIGHT_SUCCESSOR)) {
        return -EPERM;
    }
    caller->opens_tables = is_open != 0 && cpu_has(CPU_PKU);
    return 0;
}

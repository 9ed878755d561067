/*
 * A simulated bug, linked into a kernel that no image holds. It gives PT-Rand's attacker all but
 * the secret: an arbitrary write, the direct map's base, and the physical address of the entry.
 */
#include "test/kernel/stray_write.h"
#include "kernel/arch/x86_64/paging.h"
#include "kernel/boot/windows.h"
#include "kernel/process.h"

void __real_calls_dispatch(struct process *caller);
void __wrap_calls_dispatch(struct process *caller);

static __attribute__((noinline)) void stray_write(uint64_t address)
{
    *(volatile pte_t *)address |= PTE_WRITE;
}

void __wrap_calls_dispatch(struct process *caller)
{
    uint64_t call = caller->registers.rax;
    struct slot slot;

    if (call != STRAY_THROUGH_DIRECT_MAP && call != STRAY_THROUGH_GUESS) {
        __real_calls_dispatch(caller);
        return;
    }
    (void)paging_find(caller->space, caller->registers.rdi, &slot);
    uint64_t base = call == STRAY_THROUGH_DIRECT_MAP ? boot.direct_map : HIDDEN_WINDOW;
    stray_write(base + slot.table.address + slot.index * sizeof(pte_t));
    caller->registers.rax = 0;
}

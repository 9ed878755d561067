#include "kernel/arch/x86_64/tlb.h"
#include "kernel/arch/x86_64/instructions.h"
#include "kernel/arch/x86_64/vault.h"
#include "kernel/cpu.h"
#include "kernel/panic.h"

#define INVPCID_ADDRESS  0UL
#define MAX_PAGE_FLUSHES 160 /* beyond this, refilling the whole context is cheaper */

void tlb_flush_space(struct space *space)
{
    space->is_stale = true;
    if (space->viewer != NULL) {
        space->viewer->is_stale = true;
    }
}

void tlb_flush_page(struct space *space, virtual_t address)
{
    if (!cpu_has(CPU_PCID) || space->viewer != NULL || ++space->page_flushes > MAX_PAGE_FLUSHES) {
        tlb_flush_space(space);
    } else if (!space->is_stale) {
        uint64_t descriptor[2] = {SPACE_SLOT(space->handle), address};
        __asm__ volatile("invpcid %0, %1" : : "m"(descriptor), "r"(INVPCID_ADDRESS) : "memory");
    }
}

uint64_t tlb_enter_space(struct space *space)
{
    bool is_loaded = space == cpu.space && !space->is_stale;
    uint64_t root = vault_root(space->handle).address;

    if (root == 0) {
        panic("a process has no address space");
    }
    if (cpu_has(CPU_PCID)) {
        root |= SPACE_SLOT(space->handle) | (space->is_stale ? 0 : CR3_KEEP_ENTRIES);
    }
    cpu.space = space;
    space->is_stale = false;
    space->page_flushes = 0;
    if (boot.system.options.isolation) {
        return root;
    }
    if (!is_loaded) {
        cr3_write(root);
    }
    return 0;
}

void tlb_flush_all(void)
{
    uint64_t features = cr4_read();

    cr4_write(features ^ CR4_GLOBAL_PAGES);
    cr4_write(features);
}

/* Turns frames into page tables and back: out of the direct map, and into the hidden region. */
#include "kernel/arch/x86_64/table.h"
#include "kernel/arch/x86_64/vault.h"

static pte_t writable(physical_t frame)
{
    return pte_for_kernel(frame, PAGE_WRITE, boot.system.options.isolation);
}

static void set_direct_entry(physical_t frame, pte_t entry)
{
    table_write(vault_read(VAULT_DIRECT_ENTRIES), frame.address / PAGE_BYTES, entry);
    if (entry == 0) {
        __asm__ volatile("invlpg (%0)" : : "r"(direct_map(frame)) : "memory");
    }
}

/* The region starts part-way into its first leaf table, and even that offset is secret. */
static void set_hidden_entry(physical_t frame, pte_t entry)
{
    uint64_t at =
        vault_read(VAULT_HIDDEN_TABLES).address + frame.address / PAGE_BYTES * sizeof(pte_t);
    uint64_t scratch;

    __asm__ volatile(SECRET_LOAD "mov %%r11, %0\n"
                                 "shr $9, %0\n"
                                 "and $0xff8, %0\n"
                                 "add %0, %%r11\n"
                                 "xor %k0, %k0\n"
                                 "mov %1, (%%r11,%2)\n" SECRET_DROP
                     : "=&r"(scratch)
                     : "r"(entry), "r"(at)
                     : "r11", "cc", "memory");
    if (entry == 0) {
        __asm__ volatile(SECRET_LOAD "invlpg (%%r11,%0)\n" SECRET_DROP
                         :
                         : "r"(frame.address)
                         : "r11", "cc", "memory");
    }
}

physical_t table_allocate(unsigned frames, enum frame_pool pool)
{
    if (!reserve_allows(&boot.system, pool, frames, frames)) {
        return NO_FRAME;
    }
    physical_t table = frame_allocate_run(frames, FRAME_TABLE, pool);
    for (unsigned i = 0; table.address != 0 && i < frames; i++) {
        physical_t frame = physical_at(table, i * PAGE_BYTES);
        frame_of(frame)->references = 0;
        boot.system.table_frames++;
        if (boot.system.options.ptrand) {
            set_direct_entry(frame, 0);
            set_hidden_entry(frame, writable(frame));
        }
    }
    return table;
}

void table_free(physical_t table, unsigned frames)
{
    for (unsigned i = 0; i < frames; i++) {
        physical_t frame = physical_at(table, i * PAGE_BYTES);
        if (boot.system.options.ptrand) {
            set_hidden_entry(frame, 0);
            set_direct_entry(frame, writable(frame));
        }
        boot.system.table_frames--;
        frame_free(frame);
    }
}

void table_set_reachable(physical_t frame, bool is_reachable)
{
    set_direct_entry(frame, is_reachable ? writable(frame) : 0);
}

void table_seal_frame(physical_t frame)
{
    frame_of(frame)->kind = FRAME_IMAGE;
    set_direct_entry(frame, 0);
}

void *table_unseal(physical_t start, uint64_t size, unsigned access)
{
    for (uint64_t offset = 0; offset < size; offset += PAGE_BYTES) {
        physical_t frame = physical_at(start, offset);
        set_direct_entry(frame, pte_for_kernel(frame, access, boot.system.options.isolation));
    }
    return direct_map(start);
}

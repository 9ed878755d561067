#include "kernel/memory/copy.h"
#include "kernel/arch/x86_64/strings.h"
#include "kernel/attest/lock.h"
#include "kernel/cpu.h"
#include "kernel/ipc/loan.h"
#include "kernel/memory/bounds.h"
#include "kernel/memory/page.h"
#include "kernel/memory/tags.h"
#include "kernel/process/process.h"
#include <string.h>

/* Returned in two registers, so that locate() needs no local in memory for it. */
struct RIFFLE_PINNED prepared_page {
    pte_t entry;
    int64_t reach; /* in bytes, or an error */
};

/* The slow way, for a page that is missing, copy-on-write, folded, locked or forbidden. */
static OFF_THE_FAST_PATH struct prepared_page prepare(struct space *space, virtual_t address,
                                                      unsigned access)
{
    pte_t entry;
    int result = page_resolve(space, address, access, &entry);

    if (result < 0 || !(entry & PTE_OWNS_FRAME)) {
        if (result == -EAGAIN && space == cpu.current->space) {
            loan_note_miss(address, access);
        }
        return (struct prepared_page){.reach = result == -ENOMEM ? -ENOMEM : -EFAULT};
    }
    if (measurement.guards_writes && space->users == 0) {
        entry = lock_latest(entry);
    }
    return (struct prepared_page){.entry = entry, .reach = result};
}

/* Whether the page can be copied from or to just as it is. */
static bool is_ready(pte_t entry, unsigned access)
{
    pte_t needed = PTE_PRESENT | PTE_OWNS_FRAME | (pte_t)access << PTE_ACCESS_SHIFT |
                   (access == PAGE_WRITE ? PTE_WRITE | PTE_DIRTY : 0);

    return (entry & (needed | PTE_HIDDEN)) == needed && !measurement.guards_writes;
}

/*
 * Finds where the kernel can reach the bytes at `address`, and shortens `size` to as many as are
 * contiguous there.
 */
static ON_THE_FAST_PATH int locate(struct space *space, virtual_t address, unsigned access,
                                   uint8_t **bytes, uint64_t *size)
{
    physical_t table = address < USER_END ? paging_last_table(space, address) : NO_FRAME;
    unsigned index = level_index(address, 0);
    pte_t entry = table.address != 0 ? table_read(table, index) : 0;
    uint64_t offset = address % PAGE_BYTES;
    uint64_t reach = PAGE_BYTES - offset;

    if (!is_ready(entry, access)) {
        struct prepared_page page = prepare(space, address, access);
        if (page.reach < 0) {
            return (int)page.reach;
        }
        entry = page.entry;
        reach = (uint64_t)page.reach;
    } else if (entry & PTE_BOUNDED) {
        reach = bounds_record_reach(record_read(table, index), offset);
    }
    *bytes = direct_map(physical_at(pte_frame(entry), offset));
    *size = smaller(*size, reach);
    if (entry & PTE_TAGGED) {
        *size = tags_reach(entry, address, *size);
    }
    return *size == 0 ? -EFAULT : 0;
}

int copy_between(struct space *to_space, virtual_t to, struct space *from_space, virtual_t from,
                 uint64_t size)
{
    for (uint64_t done = 0; done < size;) {
        uint64_t piece = size - done;
        uint8_t *source;
        uint8_t *target;

        int result = locate(from_space, from + done, PAGE_READ, &source, &piece);
        if (result == 0) {
            result = locate(to_space, to + done, PAGE_WRITE, &target, &piece);
        }
        if (result != 0) {
            return result;
        }
        copy_bytes(target, source, piece);
        done += piece;
    }
    return 0;
}

/* Between a space and the kernel's own memory, in the direction of `access` to the space. */
static int copy_own(struct space *space, virtual_t address, unsigned access, uint8_t *own,
                    uint64_t size)
{
    for (uint64_t done = 0; done < size;) {
        uint64_t piece = size - done;
        uint8_t *bytes;

        int result = locate(space, address + done, access, &bytes, &piece);
        if (result != 0) {
            return result;
        }
        memcpy(access == PAGE_WRITE ? bytes : own + done, access == PAGE_WRITE ? own + done : bytes,
               piece);
        done += piece;
    }
    return 0;
}

int copy_to_space(struct space *space, virtual_t to, const void *from, uint64_t size)
{
    return copy_own(space, to, PAGE_WRITE, (uint8_t *)from, size);
}

int copy_from_space(void *to, struct space *space, virtual_t from, uint64_t size)
{
    return copy_own(space, from, PAGE_READ, to, size);
}

int copy_in(void *to, virtual_t from, uint64_t size)
{
    return copy_from_space(to, cpu.current->space, from, size);
}

int copy_out(virtual_t to, const void *from, uint64_t size)
{
    return copy_to_space(cpu.current->space, to, from, size);
}

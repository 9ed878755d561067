#include "kernel/memory/copy.h"
#include "kernel/attest/lock.h"
#include "kernel/cpu.h"
#include "kernel/ipc/loan.h"
#include "kernel/memory/page.h"
#include "kernel/memory/tags.h"
#include "kernel/process/process.h"
#include <string.h>

/*
 * Finds where the kernel can reach the bytes at `address`, and shortens `size` to as many as are
 * contiguous there.
 */
static int locate(struct space *space, virtual_t address, unsigned access, uint8_t **bytes,
                  uint64_t *size)
{
    pte_t entry;
    int result = page_resolve(space, address, access, &entry);
    if (result < 0 || !(entry & PTE_OWNS_FRAME)) {
        if (result == -EAGAIN && space == cpu.current->space) {
            loan_note_miss(address, access);
        }
        return result == -ENOMEM ? -ENOMEM : -EFAULT;
    }
    if (measurement.guards_writes && space->users == 0) {
        entry = lock_latest(entry);
    }
    uint64_t offset = address % PAGE_BYTES;
    *bytes = direct_map(physical_at(pte_frame(entry), offset));
    *size = smaller(*size, (uint64_t)result);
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
        memcpy(target, source, piece);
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

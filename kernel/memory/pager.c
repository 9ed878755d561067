/*
 * A shared page of a file is writable only while its entry is dirty, and only the pager makes it
 * so. The pager therefore knows every page that may have changed, however its mapping ends.
 */
#include "kernel/memory/pager.h"
#include "kernel/arch/x86_64/paging.h"
#include "kernel/attest/lock.h"
#include "kernel/ipc/loan.h"
#include "kernel/memory/copy.h"
#include "kernel/memory/mapping.h"
#include <riffle/pager.h>

struct request {
    struct walk walk;
    uint64_t operation;
    virtual_t address;
    uint64_t size;
    virtual_t place;
    bool has_skipped;
};

static struct space *store;

static int use_store(const struct request *request, struct space *own)
{
    uint64_t size = request->size;

    if (request->operation <= PAGER_REMOVE && (request->place | size) % PAGE_BYTES != 0) {
        return -EINVAL;
    }
    if (request->operation == PAGER_REMOVE) {
        return mapping_unmap(store, request->place, size);
    }
    if (request->operation == PAGER_READ) {
        return copy_between(own, request->address, store, request->place, size);
    }
    if (request->operation == PAGER_ADD &&
        mapping_populate(store, request->place, size, PAGE_WRITE, true) != 0) {
        (void)mapping_unmap(store, request->place, size);
        return -ENOMEM;
    }
    return copy_between(store, request->place, own, request->address, size);
}

/* A page that comes or goes changes what a measurement of its space would see. */
static void tell_lock(struct space *space, virtual_t address, pte_t entry)
{
    if (measurement.guards_writes) {
        (void)lock_before_change(space, &(struct space_change){.access = pte_access(entry),
                                                               .address = address,
                                                               .size = PAGE_BYTES});
    }
}

static int supply_entry(const struct walk *walk, struct slot slot, pte_t old, virtual_t address)
{
    const struct request *request = CONTAINER_OF(walk, struct request, walk);
    pte_t entry = old;

    if (!(old & PTE_FILE)) {
        return 0;
    }
    if (old & PTE_LAZY) {
        struct slot unused;
        pte_t stored = paging_find(store, request->place + (address - request->address), &unused);
        if (!(stored & PTE_OWNS_FRAME)) {
            return -ENOENT;
        }
        tell_lock(walk->space, address, old);
        frame_of(pte_frame(stored))->references++;
        entry = pte_for_user(pte_frame(stored), pte_access(old)) & ~(PTE_WRITE | PTE_DIRTY);
        entry |= old & (PTE_FILE | PTE_SHARED);
    }
    if (request->operation == PAGER_SUPPLY_DIRTY && (entry & PTE_SHARED)) {
        /* Under a lock, the store must fault once more. */
        bool may_write = (pte_access(entry) & PAGE_WRITE) && !measurement.guards_writes;
        entry |= PTE_DIRTY | (may_write ? PTE_WRITE : 0);
    }
    mapping_replace(walk->space, slot, old, entry, address);
    return 0;
}

static int revoke_entry(const struct walk *walk, struct slot slot, pte_t entry, virtual_t address)
{
    struct request *request = CONTAINER_OF(walk, struct request, walk);
    bool is_forced = request->operation == PAGER_TRUNCATE;
    bool cleans = request->operation == PAGER_CLEAN;

    if (!(entry & PTE_FILE) || (entry & PTE_LAZY) || (pte_is_own_copy(entry) && !is_forced) ||
        (cleans && !(entry & PTE_DIRTY))) {
        return 0;
    }
    bool is_measured = walk->space->handle == measurement.space;
    bool is_lent = request->operation != PAGER_EVICT_LENT && loan_holds(walk->space, address);
    if (!is_forced && (is_lent || is_measured)) {
        request->has_skipped = true;
    } else if (cleans) {
        mapping_replace(walk->space, slot, entry, entry & ~(PTE_WRITE | PTE_DIRTY), address);
    } else {
        tell_lock(walk->space, address, entry);
        mapping_replace(walk->space, slot, entry, pte_without_page(entry), address);
        frame_release(pte_frame(entry));
    }
    return 0;
}

static int change_program(struct request *request, struct space *space)
{
    if ((request->address | request->size) % PAGE_BYTES != 0 ||
        !range_within(request->address, request->size, 0, HEAP_START)) {
        return -EINVAL;
    }
    if (request->operation <= PAGER_SUPPLY_DIRTY) {
        request->walk = (struct walk){.space = space, .visit = supply_entry, .by_page = true};
    } else {
        request->walk = (struct walk){.space = space,
                                      .visit = revoke_entry,
                                      .keeps_lazy = true,
                                      .folds_tables = request->operation != PAGER_CLEAN};
    }
    int result = paging_walk(&request->walk, request->address, request->size);
    return request->has_skipped ? -EBUSY : result;
}

static int64_t find_buffer(struct process *caller, const struct process *pager, uint64_t index)
{
    if (caller->callee != pager || index >= MESSAGE_BUFFERS) {
        return -EINVAL;
    }
    const struct buffer *buffer = &process_message(caller)->buffers[index];
    return (buffer->access & BUFFER_GRANTED) || buffer->address >= USER_END
               ? -EFAULT
               : (int64_t)buffer->address;
}

int64_t pager_call(const struct process *pager)
{
    const struct registers *registers = &pager->registers;
    struct request request = {.operation = registers->rdi,
                              .address = registers->rdx,
                              .size = registers->r10,
                              .place = registers->r8};

    if (request.operation <= PAGER_SUPPLY_DIRTY) {
        if (!range_within(request.place, request.size, STORE_START, STORE_END)) {
            return -EINVAL;
        }
        if (store == NULL) {
            int64_t handle = space_create(POOL_ROOT);
            if (handle < 0) {
                return -ENOMEM;
            }
            store = space_find((space_t)handle);
        }
    }
    if (request.operation <= PAGER_WRITE) {
        return use_store(&request, pager->space);
    }
    struct process *program = process_find((endpoint_t)registers->rsi);
    if (program == NULL || program->component != NULL) {
        return -ESRCH;
    }
    if (request.operation == PAGER_FIND_BUFFER) {
        return find_buffer(program, pager, request.address);
    }
    return request.operation <= PAGER_TRUNCATE ? change_program(&request, program->space) : -EINVAL;
}

#include "kernel/ipc/grant.h"
#include "kernel/calls.h"
#include "kernel/memory/copy.h"
#include "kernel/process/component.h"

#define INDEX_SHIFT      ENDPOINT_SLOT_BITS
#define GENERATION_SHIFT (INDEX_SHIFT + 1)
_Static_assert(MESSAGE_BUFFERS == 2, "a grant has one bit for the buffer's index");

static uint32_t last_call_number;

static grant_t grant_for(const struct process *lender, unsigned index)
{
    return ENDPOINT_SLOT(lender->endpoint) | index << INDEX_SHIFT |
           lender->call_number << GENERATION_SHIFT;
}

void grant_lend(struct process *caller, struct buffer granted[MESSAGE_BUFFERS])
{
    caller->call_number = ++last_call_number;
    for (unsigned i = 0; i < MESSAGE_BUFFERS; i++) {
        const struct buffer *buffer = &process_message(caller)->buffers[i];
        uint32_t access = buffer->access & (BUFFER_READ | BUFFER_WRITE);
        if (access != 0) {
            granted[i] = (struct buffer){.grant = grant_for(caller, i),
                                         .size = buffer->size,
                                         .access = access | BUFFER_GRANTED};
        }
    }
}

static int copy(struct process *holder, grant_t grant, uint64_t offset, virtual_t own,
                uint64_t size, enum buffer_access access)
{
    struct space *own_space = holder->space;

    if (size == 0) {
        return 0;
    }
    /* Back along the chain of calls, which has no cycle, to whoever owns the memory. */
    for (;;) {
        struct process *lender = process_in_slot(ENDPOINT_SLOT(grant));
        unsigned index = grant >> INDEX_SHIFT & 1;
        if (lender == NULL || lender->state != STATE_AWAITING || lender->callee != holder ||
            grant != grant_for(lender, index)) {
            return grant == 0 ? -EFAULT : -ESRCH;
        }
        holder->component->last_sender = lender->endpoint;
        holder->label = lender->label;
        const struct buffer *buffer = &process_message(lender)->buffers[index];
        if (!(buffer->access & access) || !range_within(offset, size, 0, buffer->size)) {
            return -EFAULT;
        }
        if (!(buffer->access & BUFFER_GRANTED)) {
            virtual_t address = buffer->address + offset;
            return access == BUFFER_WRITE
                       ? copy_between(lender->space, address, own_space, own, size)
                       : copy_between(own_space, own, lender->space, address, size);
        }
        holder = lender;
        grant = buffer->grant;
        offset += buffer->offset;
    }
}

int64_t serve_kernel_buffer_read(struct process *holder, grant_t grant, uint64_t offset,
                                 virtual_t to, size_t size)
{
    return copy(holder, grant, offset, to, size, BUFFER_READ);
}

int64_t serve_kernel_buffer_write(struct process *holder, grant_t grant, uint64_t offset,
                                  virtual_t from, size_t size)
{
    return copy(holder, grant, offset, from, size, BUFFER_WRITE);
}

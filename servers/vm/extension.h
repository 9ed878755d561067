/* What heap.c shares with extension.c, which gives a heap object its pages. */
#ifndef SERVERS_VM_EXTENSION_H
#define SERVERS_VM_EXTENSION_H

#include "vm.h"

#include <sys/queue.h>

/* Takes an object from one size, which may be zero, to another, or leaves it alone. */
struct extension {
    space_t space;
    endpoint_t owner;
    uint64_t address;
    uint64_t source; /* where the object has been, if it is to move; or else zero */
    uint64_t from;
    uint64_t to;

    uint64_t filled; /* how many bytes have their frames */
    TAILQ_ENTRY(extension) in_queue;
};

/* Returns the object's address, an error, or REPLY_LATER. */
int64_t extension_begin(struct space *space, const struct extension *wanted);
void extension_slice(void);

enum heap_mode heap_boot_mode(void);
int heap_unmap(const struct space *space, uint64_t address, uint64_t size);

static inline uint64_t whole_pages(uint64_t size)
{
    return (size + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
}

#endif

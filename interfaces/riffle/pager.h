/*
 * What the kernel does for a pager, the server that provides the pages of mapped files:
 * KERNEL_PAGER's operations.
 *
 * The pager keeps those pages in the store, a space in which nobody runs, at places of its choice.
 * A range that vm has mapped with SPACE_FILE_PRIVATE or SPACE_FILE_SHARED starts with no pages, and
 * a shared page starts clean. A touch of the one, or a store to the other, is a FAULT_FILE.
 *
 * A kernel copy can't wait for the pager. So a call's buffers are made ready before it is sent, by
 * FAULT_FILE_IN_CALL, and stay so until the program's next call. Calls to the pager are the
 * exception: it supplies as much of a buffer as it is about to use.
 */
#ifndef RIFFLE_PAGER_H
#define RIFFLE_PAGER_H

#include <riffle/abi.h>

#define STORE_START IMAGE_START
#define STORE_END   IMAGE_END

/* Each takes a process, an address, a size and a place in the store, or those that it names. */
enum pager_operation {
    /* The address is the pager's own. */
    PAGER_ADD,    /* (address, size, place): makes whole pages with those bytes */
    PAGER_REMOVE, /* (size, place) */
    PAGER_READ,   /* (address, size, place): from any byte */
    PAGER_WRITE,
    /* The address is the program's. These leave all but the pages of files alone. */
    PAGER_SUPPLY,       /* fills in the pages that are missing */
    PAGER_SUPPLY_DIRTY, /* and lets it store to the shared ones */
    PAGER_CLEAN,        /* (process, address, size): undoes that. -EBUSY if it had to skip a page */
    PAGER_EVICT,        /* likewise, takes pages away, but not the program's private copies */
    PAGER_EVICT_LENT,   /* and those too that a call has been lent, which then fails */
    PAGER_TRUNCATE,     /* (process, address, size): takes all away */
    PAGER_FIND_BUFFER,  /* (process, index): the address of a buffer of its call to the pager */
};

#endif

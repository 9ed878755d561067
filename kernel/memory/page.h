/* Zero-fill and copy-on-write: what a fault and a kernel copy both need of a page. */
#ifndef KERNEL_MEMORY_PAGE_H
#define KERNEL_MEMORY_PAGE_H

#include "kernel/arch/x86_64/paging.h"

/*
 * Makes the page at `address` ready for one kind of access, and gives its entry. Returns how many
 * of its bytes from there on may be touched, or else -ENOENT if nothing is mapped, -EFAULT if the
 * byte is outside the page's bounds, -EACCES if the page forbids the access, -EAGAIN if the pager
 * has yet to supply it, or -ENOMEM. Tags are left to the caller.
 */
int page_resolve(struct space *space, virtual_t address, unsigned access, pte_t *entry);

/* The same for an address in the shadows, which no process can have the kernel copy. */
int page_resolve_shadow(struct space *space, virtual_t address, unsigned access, pte_t *entry);

/* Lets the kernel write a page's frame, whatever its access and bounds. Returns 0 or -ENOMEM. */
int page_make_own(struct space *space, virtual_t address, struct slot slot, pte_t *entry);

#endif

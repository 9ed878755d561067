/*
 * The kernel's copies. They walk the tables in software and go through the direct map, so they obey
 * a page's access and bounds as the process itself would, never fault, and never wait. Each returns
 * 0, -EFAULT or -ENOMEM, and may have copied the part before the failure.
 */
#ifndef KERNEL_MEMORY_COPY_H
#define KERNEL_MEMORY_COPY_H

#include "kernel/memory/space.h"

int copy_between(struct space *to_space, virtual_t to, struct space *from_space, virtual_t from,
                 uint64_t size);
int copy_to_space(struct space *space, virtual_t to, const void *from, uint64_t size);
int copy_from_space(void *to, struct space *space, virtual_t from, uint64_t size);

/* From and to the current process. */
int copy_in(void *to, virtual_t from, uint64_t size);
int copy_out(virtual_t to, const void *from, uint64_t size);

#endif

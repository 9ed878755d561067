/* KERNEL_PAGER; see <riffle/pager.h>. */
#ifndef KERNEL_MEMORY_PAGER_H
#define KERNEL_MEMORY_PAGER_H

#include "kernel/process/process.h"

/* The arguments are in its registers. */
int64_t pager_call(const struct process *pager);

#endif

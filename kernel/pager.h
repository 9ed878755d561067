/* KERNEL_PAGER; see <riffle/pager.h>. */
#ifndef KERNEL_PAGER_H
#define KERNEL_PAGER_H

#include "kernel/process.h"

/* The arguments are in its registers. */
int64_t pager_call(const struct process *pager);

#endif

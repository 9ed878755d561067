/* The kernel's calls: which right each needs, and who carries it out. */
#ifndef KERNEL_CALLS_H
#define KERNEL_CALLS_H

#include "kernel/process/process.h"

/* Carries out the call that is in the current process's registers. */
void calls_dispatch(struct process *caller);

#endif

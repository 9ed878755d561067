/* What the current process may do to those that it made: pm to programs, and rm to components. */
#ifndef KERNEL_PROCESS_SUPERVISE_H
#define KERNEL_PROCESS_SUPERVISE_H

#include "kernel/process/process.h"

int64_t supervise_create(virtual_t start);

/* One of the calls that name a process, and take at most one more argument. */
int64_t supervise_control(enum kernel_call call, endpoint_t endpoint, uint64_t argument);

/* This one any component may ask, about anyone. */
int supervise_describe(endpoint_t endpoint, virtual_t info);

#endif

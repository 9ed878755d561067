/*
 * A grant names one buffer of one call. There is no table: the buffer stays in the caller's saved
 * registers, and the grant is good only in the hands of the callee, until it replies.
 */
#ifndef KERNEL_IPC_GRANT_H
#define KERNEL_IPC_GRANT_H

#include "kernel/process/process.h"

/* Describes the caller's buffers as its callee may see them. */
void grant_lend(struct process *caller, struct buffer granted[MESSAGE_BUFFERS]);

/* Copies between a grant and the holder's own memory. `access` is BUFFER_READ or BUFFER_WRITE. */
int grant_copy(struct process *holder, grant_t grant, uint64_t offset, virtual_t own, uint64_t size,
               enum buffer_access access);

#endif

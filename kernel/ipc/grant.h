/*
 * A grant names one buffer of one call. There is no table: the buffer stays in the caller's saved
 * registers, and the grant is good only in the hands of the callee, until it replies.
 */
#ifndef KERNEL_IPC_GRANT_H
#define KERNEL_IPC_GRANT_H

#include "kernel/process/process.h"

/* Describes the caller's buffers as its callee may see them. */
void grant_lend(struct process *caller, struct buffer granted[MESSAGE_BUFFERS]);

#endif

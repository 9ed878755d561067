/* Futexes: a thread sleeps on a word of its memory until another says that the word has changed. */
#ifndef KERNEL_IPC_FUTEX_H
#define KERNEL_IPC_FUTEX_H

#include "kernel/process/process.h"

/* For a process in STATE_WAITING. Its call returns `result`. */
void futex_end_wait(struct process *process, int result);

/* Ends the waits whose deadlines have come. Returns the next deadline, or UINT64_MAX. */
uint64_t futex_expire(uint64_t now_ns, int result);

#endif

/* The threads that have a pthread_t: those that run, and those that are yet to be joined. */
#ifndef THREAD_TABLE_H
#define THREAD_TABLE_H

#include "libc/thread/self.h"
#include <sys/types.h>

#define FIRST_HANDLE 1

/*
 * Signals are blocked under this lock, so a handler may take it. The first returns the mask that
 * the second restores. All but __table_knows need it held.
 */
sigset_t __table_lock(void);
void __table_unlock(sigset_t mask);

/* Enters the first thread, before there is a second. From then on libc's own locks are used. */
void __table_start(void);

/* Gives it a handle. */
void __table_add(struct thread *thread);
void __table_remove(const struct thread *thread);

/* NULL for a handle that is stale. */
struct thread *__table_find(pthread_t handle);

void __table_visit(void (*visit)(struct thread *thread));

/* The running thread is ending. Returns whether it is the last. */
bool __table_count_end(void);

/* In a forked child, whatever state the table and its lock are in. */
void __table_keep_only_self(void);

/* False if that thread was left behind by a fork, so that it will never release what it holds. */
bool __table_knows(uint32_t handle);

#endif

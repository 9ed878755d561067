/*
 * The thread that makes a request. A process's first thread has a record for as long as the process
 * lasts, and any other for the length of one call.
 */
#ifndef SERVERS_VFS_CALLER_H
#define SERVERS_VFS_CALLER_H

#include "wait.h"
#include <sys/queue.h>

struct process;

struct caller {
    endpoint_t endpoint;
    struct process *process;
    struct wait wait;
    LIST_ENTRY(caller) in_process;
    struct caller *next; /* in its bucket */
};

/* These two return NULL without memory, or if there is no such record. */
struct caller *caller_create(struct process *process, endpoint_t endpoint);
struct caller *caller_find(endpoint_t endpoint);

/* Finds or makes the record for a call that has just come. Returns zero or a negated error. */
int caller_begin(endpoint_t sender, struct caller **caller);

/* Forgets its request, which has been answered or never will be. The record may go with it. */
void caller_finish(struct caller *caller);
void caller_destroy(struct caller *caller);

/*
 * For a request that may wait: the file that its descriptor named when it first ran, or NULL.
 * Another thread may close the descriptor meanwhile, or open something else under its number.
 */
struct file *caller_file(struct caller *caller, int64_t number);

#endif

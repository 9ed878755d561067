#include "caller.h"
#include "process.h"
#include "servers/vfs/files/file.h"
#include <errno.h>
#include <stdlib.h>

#define BUCKETS 128

static struct caller *buckets[BUCKETS];

/* The link that points to the record, or that would. */
static struct caller **find_link(endpoint_t endpoint)
{
    struct caller **link = &buckets[ENDPOINT_SLOT(endpoint) % BUCKETS];
    while (*link && (*link)->endpoint != endpoint) {
        link = &(*link)->next;
    }
    return link;
}

struct caller *caller_find(endpoint_t endpoint)
{
    return *find_link(endpoint);
}

struct caller *caller_create(struct process *process, endpoint_t endpoint)
{
    struct caller *caller = calloc(1, sizeof *caller);
    if (caller) {
        caller->endpoint = endpoint;
        caller->process = process;
        LIST_INSERT_HEAD(&process->callers, caller, in_process);
        *find_link(endpoint) = caller;
    }
    return caller;
}

int caller_begin(endpoint_t sender, struct caller **caller)
{
    *caller = caller_find(sender);
    if (*caller) {
        return 0;
    }
    struct process_info info;
    struct process *process =
        kernel_process_info(sender, &info) == 0 ? process_find(info.leader) : NULL;
    if (!process) {
        return -EPERM;
    }
    *caller = caller_create(process, sender);
    return *caller ? 0 : -ENOMEM;
}

void caller_finish(struct caller *caller)
{
    if (caller->endpoint == caller->process->endpoint) {
        wait_end(caller);
    } else {
        caller_destroy(caller);
    }
}

void caller_destroy(struct caller *caller)
{
    wait_end(caller);
    wait_release(caller);
    LIST_REMOVE(caller, in_process);
    *find_link(caller->endpoint) = caller->next;
    free(caller);
}

struct file *caller_file(struct caller *caller, int64_t number)
{
    struct wait *wait = &caller->wait;
    if (!wait->file) {
        wait->file = descriptor_file(caller->process, number);
        if (wait->file) {
            wait->file->references++;
        }
    }
    return wait->file;
}

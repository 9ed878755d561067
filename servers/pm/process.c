/*
 * The process table. Every record is in a hash table by ID.
 */
#include "servers/pm/process.h"

#include "servers/pm/group.h"
#include "servers/pm/pm.h"
#include "servers/pm/user.h"

#include <stdlib.h>

#define BUCKETS       256U
#define PROCESS_LIMIT (2 * ENDPOINT_SLOTS) /* zombies hold no slot, so they need a bound too */
#define LARGEST_PID   4194304

static struct process *by_pid[BUCKETS];
static uint32_t count;
static int32_t last_pid;
static bool pids_have_wrapped;

static uint32_t pid_bucket(int32_t pid)
{
    return (uint32_t)pid % BUCKETS;
}

static bool id_is_in_use(int32_t id)
{
    return process_by_pid(id) != NULL || thread_by_id(id) != NULL || group_find(id) != NULL;
}

int32_t process_fresh_id(void)
{
    do {
        if (last_pid == LARGEST_PID) {
            last_pid = INIT_PID;
            pids_have_wrapped = true;
        }
        last_pid++;
    } while (pids_have_wrapped && id_is_in_use(last_pid));
    return last_pid;
}

struct process *process_create(void)
{
    if (count == PROCESS_LIMIT) {
        return NULL;
    }
    struct process *process = calloc(1, sizeof *process);
    if (process == NULL) {
        return NULL;
    }
    process->pid = process_fresh_id();
    process->started_ns = kernel_clock();
    process->next_by_pid = by_pid[pid_bucket(process->pid)];
    by_pid[pid_bucket(process->pid)] = process;
    count++;
    return process;
}

void process_free(struct process *process)
{
    group_leave(process);
    user_leave(process);
    family_set_parent(process, NULL);
    struct process **link = &by_pid[pid_bucket(process->pid)];
    while (*link != process) {
        link = &(*link)->next_by_pid;
    }
    *link = process->next_by_pid;
    count--;
    free(process);
}

struct process *process_by_pid(int32_t pid)
{
    struct process *process = by_pid[pid_bucket(pid)];
    while (process != NULL && process->pid != pid) {
        process = process->next_by_pid;
    }
    return process;
}

uint32_t process_count(void)
{
    return count;
}

struct process *process_next(const struct process *process)
{
    if (process != NULL && process->next_by_pid != NULL) {
        return process->next_by_pid;
    }
    uint32_t bucket = process == NULL ? 0 : pid_bucket(process->pid) + 1;
    while (bucket < BUCKETS && by_pid[bucket] == NULL) {
        bucket++;
    }
    return bucket < BUCKETS ? by_pid[bucket] : NULL;
}

struct pm_identity process_identity(const struct process *process)
{
    return (struct pm_identity){
        .pid = process->pid,
        .parent = process->parent == NULL ? 0 : process->parent->pid,
        .process_group = process->process_group,
        .session = process->session,
        .user = process->credentials.user,
        .group = process->credentials.group,
    };
}

/*
 * The process table. Every record is in the hash table by ID, and in the one by endpoint for as
 * long as the kernel knows it. No new ID is that of a process, a group or a session that exists.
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
static struct process *by_endpoint[BUCKETS];
static uint32_t count;
static int32_t last_pid;
static bool pids_have_wrapped;

static uint32_t pid_bucket(int32_t pid)
{
    return (uint32_t)pid % BUCKETS;
}

static bool id_is_in_use(int32_t id)
{
    return process_by_pid(id) != NULL || group_find(id) != NULL;
}

static int32_t next_pid(void)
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
    process->pid = next_pid();
    process->started_ns = kernel_clock();
    process->next_by_pid = by_pid[pid_bucket(process->pid)];
    by_pid[pid_bucket(process->pid)] = process;
    count++;
    return process;
}

void process_free(struct process *process)
{
    process_set_endpoint(process, ENDPOINT_NONE);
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

void process_set_endpoint(struct process *process, endpoint_t endpoint)
{
    if (process->endpoint != ENDPOINT_NONE) {
        struct process **link = &by_endpoint[process->endpoint % BUCKETS];
        while (*link != process) {
            link = &(*link)->next_by_endpoint;
        }
        *link = process->next_by_endpoint;
        process->next_by_endpoint = NULL;
    }
    process->endpoint = endpoint;
    if (endpoint != ENDPOINT_NONE) {
        process->next_by_endpoint = by_endpoint[endpoint % BUCKETS];
        by_endpoint[endpoint % BUCKETS] = process;
    }
}

struct process *process_by_pid(int32_t pid)
{
    struct process *process = by_pid[pid_bucket(pid)];
    while (process != NULL && process->pid != pid) {
        process = process->next_by_pid;
    }
    return process;
}

struct process *process_by_endpoint(endpoint_t endpoint)
{
    struct process *process = by_endpoint[endpoint % BUCKETS];
    while (process != NULL && process->endpoint != endpoint) {
        process = process->next_by_endpoint;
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

void process_answer(struct process *process, int64_t result, const struct payload *payload)
{
    process->held = HELD_NONE;
    ipc_reply(process->endpoint, result, payload);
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

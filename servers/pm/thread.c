/*
 * The table of threads, and their births and deaths. Other servers know a process by its first
 * thread's endpoint, so if that thread ends early, the kernel keeps it, waiting for an answer.
 */
#include "servers/pm/memory.h"
#include "servers/pm/pm.h"
#include "servers/pm/user.h"
#include <stdlib.h>

#define BUCKETS 256U

static struct thread *by_id[BUCKETS];
static struct thread *by_endpoint[BUCKETS];
static uint32_t extra_count;

static struct thread **link_by_id(int32_t id)
{
    struct thread **link = &by_id[(uint32_t)id % BUCKETS];

    while (*link != NULL && (*link)->id != id) {
        link = &(*link)->next_by_id;
    }
    return link;
}

static struct thread **link_by_endpoint(endpoint_t endpoint)
{
    struct thread **link = &by_endpoint[endpoint % BUCKETS];

    while (*link != NULL && (*link)->endpoint != endpoint) {
        link = &(*link)->next_by_endpoint;
    }
    return link;
}

struct thread *thread_by_id(int32_t id)
{
    return *link_by_id(id);
}

struct thread *thread_by_endpoint(endpoint_t endpoint)
{
    return *link_by_endpoint(endpoint);
}

struct thread *thread_sibling(struct thread *caller, int32_t id)
{
    struct thread *thread = id == 0 ? caller : thread_by_id(id);

    return thread != NULL && thread->process == caller->process ? thread : NULL;
}

uint32_t thread_extra_count(void)
{
    return extra_count;
}

static void count(const struct thread *thread, int change)
{
    struct process *process = thread->process;

    if (thread->endpoint != process->endpoint) {
        process->extra_threads += change;
        process->user->extra_threads += change;
        extra_count += change;
    }
}

/* The first thread stays first, so that it gets the process's signals if it will have them. */
void thread_adopt(struct thread *thread, struct process *process, int32_t id, endpoint_t endpoint)
{
    thread->id = id;
    thread->endpoint = endpoint;
    thread->process = process;
    *link_by_id(id) = thread;
    *link_by_endpoint(endpoint) = thread;
    if (LIST_EMPTY(&process->threads)) {
        LIST_INSERT_HEAD(&process->threads, thread, in_process);
    } else {
        LIST_INSERT_AFTER(LIST_FIRST(&process->threads), thread, in_process);
    }
    count(thread, 1);
}

static void unfile(struct thread *thread)
{
    count(thread, -1);
    LIST_REMOVE(thread, in_process);
    *link_by_id(thread->id) = thread->next_by_id;
    *link_by_endpoint(thread->endpoint) = thread->next_by_endpoint;
    thread->next_by_id = NULL;
    thread->next_by_endpoint = NULL;
    if (thread->endpoint != thread->process->endpoint) {
        kernel_process_destroy(thread->endpoint);
    }
}

static void end(struct thread *thread)
{
    timer_end_wait(thread);
    pending_discard(thread->process, &thread->pending, UINT64_MAX);
    unfile(thread);
    free(thread);
}

void thread_end_all(struct process *process, const struct thread *spared)
{
    for (struct thread *next = LIST_FIRST(&process->threads); next != NULL;) {
        struct thread *thread = next;
        next = LIST_NEXT(thread, in_process);
        if (thread != spared) {
            end(thread);
        }
    }
}

void thread_make_first(struct thread *thread)
{
    struct process *process = thread->process;

    unfile(thread);
    thread_adopt(thread, process, process->pid, process->endpoint);
}

void thread_answer(struct thread *thread, int64_t result, const struct payload *payload)
{
    timer_end_wait(thread);
    thread->held = HELD_NONE;
    ipc_reply(thread->endpoint, result, payload);
}

int64_t serve_pm_thread_create(struct thread *caller, const struct pm_new_thread *request)
{
    struct process *process = caller->process;
    bool inherits = request->policy == PM_SAME_POLICY;
    int error = inherits ? 0 : schedule_check(process, request->policy, request->priority);

    if (error != 0) {
        return error;
    }
    struct thread *thread = fork_is_within_limits(process) ? calloc(1, sizeof *thread) : NULL;
    if (thread == NULL) {
        return -EAGAIN;
    }
    struct process_start start = {
        .entry = request->entry, .stack = request->stack, .argument = request->argument};
    int64_t endpoint = kernel_thread_create(caller->endpoint, &start);
    if (endpoint < 0) {
        free(thread);
        return -EAGAIN;
    }
    thread_adopt(thread, process, process_fresh_id(), (endpoint_t)endpoint);
    thread->signals_address = request->signals;
    thread->first_stack = request->stack;
    thread->policy = inherits ? caller->policy : request->policy;
    thread->priority = inherits ? caller->priority : request->priority;
    if (!inherits || caller->ceiling != 0) {
        schedule_tell_kernel(thread);
    }
    return thread->id;
}

int64_t serve_pm_thread_exit(struct thread *caller, const struct pm_thread_exit *request)
{
    struct process *process = caller->process;
    struct thread *joiner = thread_by_id(caller->joiner);

    if (LIST_FIRST(&process->threads) == caller && LIST_NEXT(caller, in_process) == NULL) {
        return serve_pm_exit(caller, &(struct pm_exit){.status = 0});
    }
    if (joiner != NULL && joiner->held == HELD_JOIN && joiner->joined == caller->id) {
        thread_answer(joiner, 0, NULL);
    }
    end(caller);
    if (request->size != 0) {
        struct change_list list = {.count = 0};
        memory_add(&list, SPACE_UNMAP, request->address, request->address + request->size, 0);
        (void)memory_change(process->space, &list); /* a bad range is the program's own loss */
    }
    signal_dispatch(process); /* it may have been the one that was chosen */
    return REPLY_LATER;
}

int64_t serve_pm_thread_join(struct thread *caller, const struct pm_join *request)
{
    struct thread *target = thread_sibling(caller, request->id);

    if (target == NULL || target->signals_address != request->signals) {
        return 0;
    }
    target->joiner = caller->id;
    caller->joined = target->id;
    caller->held = HELD_JOIN;
    return REPLY_LATER;
}

int64_t serve_pm_thread_interrupt(struct thread *caller, const struct pm_target *wanted)
{
    struct thread *target = thread_sibling(caller, wanted->pid);

    if (target == NULL) {
        return -ESRCH;
    }
    signal_interrupt(target);
    return 0;
}

int64_t serve_pm_owner_lives(struct thread *, const struct pm_owner *owner)
{
    const struct thread *thread = thread_by_id((int32_t)(owner->token % (1U << PM_TAG_SHIFT)));

    return thread != NULL && thread->process->exec_count % PM_TAGS == owner->token >> PM_TAG_SHIFT;
}

/* New processes. One either comes to exist in the kernel, vm and vfs alike, or in none of them. */
#include "interfaces/version.h"
#include "servers/pm/files.h"
#include "servers/pm/group.h"
#include "servers/pm/memory.h"
#include "servers/pm/move/move.h"
#include "servers/pm/pm.h"
#include "servers/pm/shutdown.h"
#include "servers/pm/user.h"

#include <stdlib.h>
#include <string.h>

#define INIT_PATH "/sbin/init"

/* The last slots are root's, for a thousand processes and for the templates' spaces. */
#define PROCESSES_FOR_USERS (ENDPOINT_SLOTS - COMPONENT_SLOTS - 1088)

bool fork_is_within_limits(const struct process *creator)
{
    const struct user *user = creator->user;

    if (process_is_root(creator)) {
        return true;
    }
    return process_count() + thread_extra_count() < PROCESSES_FOR_USERS &&
           user->process_count + user->extra_threads < creator->limits[RLIMIT_NPROC].soft;
}

static void inherit(struct process *child, struct process *parent)
{
    child->startup_address = parent->startup_address;
    child->seed = parent->seed;
    child->credentials = parent->credentials;
    child->pending.published = parent->pending.published;
    child->exec_count = parent->exec_count;
    child->niceness = parent->niceness;
    memcpy(child->name, parent->name, sizeof child->name);
    memcpy(child->limits, parent->limits, sizeof child->limits);
    /* These can't fail, since the parent keeps both records. */
    group_join(child, parent->process_group, parent->session);
    user_join(child, parent->credentials.user.real);
    family_set_parent(child, parent);
}

/* What this makes is in `child`, also when it fails. */
static int duplicate(struct process *child, const struct thread *parent)
{
    int error = memory_clone(parent->process->space, &child->space);
    if (error != 0) {
        return error;
    }
    uint64_t pid_address = child->startup_address + offsetof(struct pm_startup, pid);
    if (kernel_space_write(child->space, pid_address, &child->pid, sizeof child->pid) != 0) {
        return -ENOMEM;
    }
    int64_t endpoint = kernel_process_fork(parent->endpoint, child->space);
    if (endpoint < 0) {
        return (int)endpoint;
    }
    child->endpoint = (endpoint_t)endpoint;
    return files_fork(child);
}

static void abandon(struct process *child)
{
    if (child->endpoint != ENDPOINT_NONE) {
        kernel_process_destroy(child->endpoint);
    }
    if (child->space != SPACE_NONE) {
        memory_destroy(child->space);
    }
    process_free(child);
}

int64_t serve_pm_fork(struct thread *caller)
{
    struct process *child = fork_is_within_limits(caller->process) ? process_create() : NULL;

    if (child == NULL) {
        return -EAGAIN;
    }
    inherit(child, caller->process);

    struct thread *thread = calloc(1, sizeof *thread);
    const struct mobile *model = caller->process->mobile;
    struct mobile *mobile = model != NULL ? mobile_copy(model) : NULL;
    bool has_records = thread != NULL && (model == NULL || mobile != NULL);
    int error = has_records ? duplicate(child, caller) : -ENOMEM;
    if (error != 0) {
        mobile_free(mobile);
        free(thread);
        abandon(child);
        return error;
    }
    thread_adopt(thread, child, child->pid, child->endpoint);
    thread->signals_address = caller->signals_address;
    thread->pending.published = caller->pending.published;
    thread->first_stack = caller->first_stack;
    thread->policy = caller->policy;
    thread->priority = caller->priority;
    schedule_tell_kernel(thread);
    signal_publish(thread);
    timer_update(child);
    mobile_attach(child, mobile);
    ipc_reply(child->endpoint, 0, NULL);
    return child->pid;
}

/* init begins stopped in an empty space, so that it can exec as any process does. */
static int start_init(struct process *init)
{
    if (group_join(init, init->pid, init->pid) != 0 || user_join(init, ROOT_USER) != 0) {
        return -ENOMEM;
    }
    resource_set_defaults(init);
    int error = memory_create(&init->space);
    if (error != 0) {
        return error;
    }
    struct process_start start = {.entry = USER_START, .stack = USER_START, .space = init->space};
    int64_t endpoint = kernel_process_create(&start);
    if (endpoint < 0) {
        return (int)endpoint;
    }
    init->endpoint = (endpoint_t)endpoint;
    struct thread *thread = calloc(1, sizeof *thread);
    if (thread == NULL) {
        return -ENOMEM;
    }
    thread_adopt(thread, init, init->pid, init->endpoint);
    error = files_create(init);
    return error != 0 ? error : exec_init(thread, INIT_PATH);
}

static const char *describe_refusal(int error)
{
    switch (error) {
    case -ENODEV:
        return "no root disk is mounted";
    case -ENOENT:
    case -ENOTDIR:
        return "the root disk is not Riffle's; `riffle disk` makes one";
    case -EACCES:
    case -EISDIR:
        return "it is not an executable file";
    case -ELOOP:
        return "its links or interpreters form a loop";
    case -ENOEXEC:
        return "it is damaged";
    case -EREBUILD:
        return "the disk has its own, built for another release: rebuild it, or remove it";
    case -ENOMEM:
        return "there is not enough memory";
    default:
        return "it can't be read; run e2fsck on the root disk";
    }
}

void fork_init(void)
{
    struct process *init = process_create();
    int error = init == NULL ? -ENOMEM : start_init(init);
    if (error != 0) {
        shutdown_because("cannot start " INIT_PATH ": %s", describe_refusal(error));
    }
}

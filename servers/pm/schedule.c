/* Threads' scheduling policies, and processes' niceness. */
#include "servers/pm/pm.h"
#include <limits.h>
#include <sys/param.h>
#include <sys/sched.h>

/* Real time lasts only while the process is root's, so no user can starve root with it. */
void schedule_tell_kernel(const struct thread *thread)
{
    const struct process *process = thread->process;
    struct standing standing = standing_of_user(process->credentials.user.effective);

    standing.niceness = (int16_t)process->niceness;
    standing.priority = (uint8_t)MAX(thread->priority, thread->ceiling);
    standing.keeps_turn = thread->policy != SCHED_RR;
    if (standing.priority != 0 && process_is_root(process)) {
        standing.scheduling_class = CLASS_REAL_TIME;
    }
    kernel_process_set_standing(thread->endpoint, &standing);
}

void schedule_tell_kernel_of_all(const struct process *process)
{
    FOR_EACH_THREAD (thread, process) {
        schedule_tell_kernel(thread);
    }
}

int schedule_check(const struct process *caller, int32_t policy, int32_t priority)
{
    if (policy == SCHED_OTHER) {
        return priority == 0 ? 0 : -EINVAL;
    }
    if ((policy != SCHED_FIFO && policy != SCHED_RR) || priority < 1 || priority > PM_PRIORITIES) {
        return -EINVAL;
    }
    return process_is_root(caller) ? 0 : -EPERM;
}

static bool may_change(const struct process *caller, const struct process *target)
{
    uint32_t user = caller->credentials.user.effective;

    return user == ROOT_USER || user == target->credentials.user.real ||
           user == target->credentials.user.effective;
}

static int change(const struct process *caller, struct thread *target,
                  const struct pm_schedule *request)
{
    bool is_ceiling = request->change == PM_SCHEDULE_CEILING;
    int32_t ceilings_policy = request->priority == 0 ? SCHED_OTHER : SCHED_FIFO;
    int error =
        schedule_check(caller, is_ceiling ? ceilings_policy : request->policy, request->priority);

    if (error != 0 || !may_change(caller, target->process)) {
        return error != 0 ? error : -EPERM;
    }
    if (is_ceiling) {
        target->ceiling = request->priority;
    } else {
        target->policy = request->policy;
        target->priority = request->priority;
    }
    schedule_tell_kernel(target);
    return 0;
}

int64_t serve_pm_schedule(struct thread *caller, const struct pm_schedule *request,
                          struct pm_schedule *old)
{
    struct thread *target = request->id == 0 ? caller : thread_by_id(request->id);

    if (target == NULL) {
        return -ESRCH;
    }
    *old = (struct pm_schedule){.policy = target->policy, .priority = target->priority};
    return request->change == PM_SCHEDULE_READ ? 0 : change(caller->process, target, request);
}

static bool is_named(const struct process *caller, const struct process *target,
                     const struct pm_niceness *request)
{
    uint32_t who = request->who;

    if (request->which == PRIO_PGRP) {
        return target->process_group == (who == 0 ? caller->process_group : (int32_t)who);
    }
    return target->credentials.user.real == (who == 0 ? caller->credentials.user.real : who);
}

static int set_niceness(const struct process *caller, struct process *target, int32_t value)
{
    value = MAX(-NZERO, MIN(value, NZERO - 1));
    if (!may_change(caller, target)) {
        return -EPERM;
    }
    if (value < target->niceness && !process_is_root(caller)) {
        return -EACCES;
    }
    target->niceness = value;
    schedule_tell_kernel_of_all(target);
    return 0;
}

static int visit(const struct process *caller, struct process *target,
                 const struct pm_niceness *request, struct pm_niceness *lowest)
{
    lowest->value = MIN(lowest->value, target->niceness);
    return request->is_change ? set_niceness(caller, target, request->value) : 0;
}

int64_t serve_pm_niceness(struct thread *thread, const struct pm_niceness *request,
                          struct pm_niceness *lowest)
{
    struct process *caller = thread->process;
    int result = -ESRCH;

    lowest->value = NZERO;
    if (request->which == PRIO_PROCESS) {
        struct process *target = request->who == 0 ? caller : process_by_pid((int32_t)request->who);
        return target == NULL ? -ESRCH : visit(caller, target, request, lowest);
    }
    if (request->which != PRIO_PGRP && request->which != PRIO_USER) {
        return -EINVAL;
    }
    FOR_EACH_PROCESS (target) {
        if (is_named(caller, target, request)) {
            int error = visit(caller, target, request, lowest);
            result = result == 0 || result == -ESRCH ? error : result;
        }
    }
    return result;
}

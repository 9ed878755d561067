/* Scheduling policies and niceness. As on Linux, a process's ID stands for its first thread. */
#include "libc/thread/scheduling.h"
#include "libc/posix/clocks.h"
#include "libc/posix/probe.h"
#include "libc/thread/table.h"
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Puts the earlier settings in `schedule`. Returns zero or an error. */
static int exchange(struct pm_schedule *schedule)
{
    union pm_schedule_call call = pm_schedule_call(*schedule);
    int64_t result = schedule->id < 0 ? -EINVAL : ipc_call(ENDPOINT_PM, &call.message);

    *schedule = call.reply;
    return (int)-result;
}

/* With no policy, the thread keeps its own. */
static int set_schedule(pid_t id, const int *policy, const struct sched_param *parameters,
                        int *old_policy)
{
    struct pm_schedule schedule = {.id = id};
    int error = parameters == NULL || !CAN_READ(parameters) ? EINVAL : exchange(&schedule);

    if (error != 0) {
        return error;
    }
    *old_policy = schedule.policy;
    return exchange(&(struct pm_schedule){.id = id,
                                          .policy = policy != NULL ? *policy : schedule.policy,
                                          .priority = parameters->sched_priority,
                                          .change = PM_SCHEDULE_POLICY});
}

int sched_yield(void)
{
    kernel_yield();
    return 0;
}

static int priority_bound(int policy, int real_time_bound)
{
    if (policy == SCHED_FIFO || policy == SCHED_RR) {
        return real_time_bound;
    }
    return __pm_result(policy == SCHED_OTHER ? 0 : -EINVAL);
}

int sched_get_priority_min(int policy)
{
    return priority_bound(policy, 1);
}

int sched_get_priority_max(int policy)
{
    return priority_bound(policy, PM_PRIORITIES);
}

int sched_getscheduler(pid_t id)
{
    struct pm_schedule schedule = {.id = id};
    int error = exchange(&schedule);

    return error != 0 ? __pm_result(-error) : schedule.policy;
}

int sched_getparam(pid_t id, struct sched_param *parameters)
{
    struct pm_schedule schedule = {.id = id};
    int error = parameters == NULL || !CAN_WRITE(parameters) ? EINVAL : exchange(&schedule);

    if (error == 0) {
        *parameters = (struct sched_param){.sched_priority = schedule.priority};
    }
    return __pm_result(-error);
}

int sched_setscheduler(pid_t id, int policy, const struct sched_param *parameters)
{
    int old_policy = 0;
    int error = set_schedule(id, &policy, parameters, &old_policy);

    return error != 0 ? __pm_result(-error) : old_policy;
}

int sched_setparam(pid_t id, const struct sched_param *parameters)
{
    int old_policy;

    return __pm_result(-set_schedule(id, NULL, parameters, &old_policy));
}

int sched_rr_get_interval(pid_t id, struct timespec *interval)
{
    if (sched_getscheduler(id) < 0) {
        return -1;
    }
    if (!CAN_WRITE(interval)) {
        return __pm_result(-EFAULT);
    }
    *interval = __timespec_from_ns(TICK_NS);
    return 0;
}

/* Returns pm's ID, or -1 if the thread has ended. */
static pid_t id_of(pthread_t handle)
{
    sigset_t mask = __table_lock();
    const struct thread *thread = __table_find(handle);
    pid_t id = thread != NULL && !thread->has_ended ? thread->id : -1;

    __table_unlock(mask);
    return id;
}

int pthread_getschedparam(pthread_t handle, int *policy, struct sched_param *parameters)
{
    struct pm_schedule schedule = {.id = id_of(handle)};
    int error = schedule.id < 0 ? ESRCH : exchange(&schedule);

    if (error == 0) {
        *policy = schedule.policy;
        *parameters = (struct sched_param){.sched_priority = schedule.priority};
    }
    return error;
}

static int set_threads_schedule(pthread_t handle, const int *policy,
                                const struct sched_param *parameters)
{
    pid_t id = id_of(handle);
    int old_policy;

    return id < 0 ? ESRCH : set_schedule(id, policy, parameters, &old_policy);
}

int pthread_setschedparam(pthread_t handle, int policy, const struct sched_param *parameters)
{
    return set_threads_schedule(handle, &policy, parameters);
}

int pthread_setschedprio(pthread_t handle, int priority)
{
    return set_threads_schedule(handle, NULL, &(struct sched_param){.sched_priority = priority});
}

int pthread_getcpuclockid(pthread_t handle, clockid_t *clock)
{
    pid_t id = id_of(handle);

    if (id < 0) {
        return ESRCH;
    }
    *clock = THREAD_CLOCKS + id;
    return 0;
}

static int run_at_highest_ceiling(const uint32_t *counts)
{
    int highest = PM_PRIORITIES;

    while (highest > 0 && counts[highest] == 0) {
        highest--;
    }
    return exchange(&(struct pm_schedule){.priority = highest, .change = PM_SCHEDULE_CEILING});
}

int __ceiling_enter(int priority)
{
    struct thread *self = __self();
    struct pm_schedule own = {.id = 0};

    if (priority == 0) {
        return 0;
    }
    if (exchange(&own) != 0 || own.priority > priority) {
        return EINVAL;
    }
    if (self->ceiling_counts == NULL) {
        self->ceiling_counts = calloc(PM_PRIORITIES + 1, sizeof *self->ceiling_counts);
    }
    if (self->ceiling_counts == NULL) {
        return EAGAIN;
    }
    self->ceiling_counts[priority]++;
    int error = run_at_highest_ceiling(self->ceiling_counts);
    self->ceiling_counts[priority] -= error != 0;
    return error;
}

void __ceiling_leave(int priority)
{
    uint32_t *counts = __self()->ceiling_counts;

    if (priority != 0 && counts != NULL && --counts[priority] == 0) {
        run_at_highest_ceiling(counts);
    }
}

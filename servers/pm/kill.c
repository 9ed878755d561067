/* Who may signal whom, and which processes a request names. */
#include "servers/pm/pm.h"

#define EVERY_PROCESS (-1)

static bool may_signal(const struct process *sender, const struct process *target, int signal)
{
    const struct pm_ids *from = &sender->credentials.user;
    const struct pm_ids *to = &target->credentials.user;
    return process_is_root(sender) || from->real == to->real || from->real == to->saved ||
           from->effective == to->real || from->effective == to->saved ||
           (signal == SIGCONT && sender->session == target->session);
}

static int kill_one(const struct process *caller, struct process *target,
                    const struct pm_kill *request)
{
    if (target == NULL) {
        return -ESRCH;
    }
    if (!may_signal(caller, target, request->signal)) {
        return -EPERM;
    }
    struct pm_signal signal = {
        .value = request->is_queued ? request->value : 0,
        .number = request->signal,
        .code = request->is_queued ? SI_QUEUE : SI_USER,
        .pid = caller->pid,
        .user = caller->credentials.user.real,
    };
    return request->signal == 0 ? 0 : signal_send(target, &signal);
}

static bool is_named(const struct process *caller, const struct process *target, int32_t pid)
{
    if (pid == EVERY_PROCESS) {
        return target != caller && target->pid != INIT_PID;
    }
    return pid == 0 ? target->process_group == caller->process_group
                    : -target->process_group == pid;
}

int64_t kill_request(struct process *caller, const struct pm_kill *request)
{
    if (request->signal < 0 || request->signal > PM_SIGNALS) {
        return -EINVAL;
    }
    if (request->pid > 0 || request->is_queued) {
        return kill_one(caller, process_by_pid(request->pid), request);
    }
    int result = -ESRCH;
    FOR_EACH_PROCESS (target) {
        if (is_named(caller, target, request->pid)) {
            int error = kill_one(caller, target, request);
            result = result == 0 ? 0 : error;
        }
    }
    return result;
}

/* From the system itself, so no permission is needed. */
void kill_group(const struct pm_signal_group *request)
{
    if (request->signal <= 0 || request->signal > PM_SIGNALS) {
        return;
    }
    FOR_EACH_PROCESS (target) {
        bool is_member = target->process_group == request->process_group;
        if (is_member && (request->session == 0 || target->session == request->session)) {
            signal_from_system(target, request->signal);
        }
    }
}

/* Sent with the caller's own rights, since only the caller says that its terminal refused it. */
int64_t kill_background(struct process *caller, int signal)
{
    if (signal != SIGTTIN && signal != SIGTTOU) {
        return -EINVAL;
    }
    if (job_is_orphaned(caller->process_group)) {
        return -EIO;
    }
    return kill_request(caller, &(struct pm_kill){.signal = signal});
}

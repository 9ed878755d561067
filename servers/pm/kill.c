/* Who may signal whom, and which processes a request names. */
#include "servers/pm/files.h"
#include "servers/pm/group.h"
#include "servers/pm/pm.h"

#define EVERY_PROCESS (-1)

static bool user_may_signal(uint32_t real, uint32_t effective, const struct process *target)
{
    const struct pm_ids *to = &target->credentials.user;
    return effective == ROOT_USER || real == to->real || real == to->saved ||
           effective == to->real || effective == to->saved;
}

bool kill_is_allowed(const struct process *sender, const struct process *target)
{
    const struct pm_ids *from = &sender->credentials.user;
    return user_may_signal(from->real, from->effective, target);
}

static bool may_signal(const struct process *sender, const struct process *target, int signal)
{
    return kill_is_allowed(sender, target) ||
           (signal == SIGCONT && sender->session == target->session);
}

static struct pm_signal signal_from(const struct process *caller, const struct pm_kill *request)
{
    return (struct pm_signal){
        .value = request->is_queued ? request->value : 0,
        .number = request->signal,
        .code = request->is_queued ? SI_QUEUE : SI_USER,
        .pid = caller->pid,
        .user = caller->credentials.user.real,
    };
}

static int kill_thread(struct thread *caller, const struct pm_kill *request)
{
    struct thread *target = thread_sibling(caller, request->pid);
    struct pm_signal signal = signal_from(caller->process, request);

    if (target == NULL) {
        return -ESRCH;
    }
    return request->signal == 0 ? 0 : signal_send_to(caller->process, target, &signal);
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
    struct pm_signal signal = signal_from(caller, request);
    return request->signal == 0 ? 0 : signal_send(target, &signal);
}

static int kill_all(const struct process *caller, const struct pm_kill *request)
{
    int result = -ESRCH;
    FOR_EACH_PROCESS (target) {
        if (target != caller && target->pid != INIT_PID) {
            int error = kill_one(caller, target, request);
            result = result == 0 ? 0 : error;
        }
    }
    return result;
}

static int kill_members(const struct process *caller, int32_t process_group,
                        const struct pm_kill *request)
{
    int result = -ESRCH;
    for (struct process *target = group_first_member(process_group); target != NULL;
         target = LIST_NEXT(target, in_group)) {
        int error = kill_one(caller, target, request);
        result = result == 0 ? 0 : error;
    }
    return result;
}

int64_t serve_pm_kill(struct thread *thread, const struct pm_kill *request)
{
    struct process *caller = thread->process;
    if (request->signal < 0 || request->signal > PM_SIGNALS) {
        return -EINVAL;
    }
    if (request->is_thread) {
        return kill_thread(thread, request);
    }
    if (request->pid > 0 || request->is_queued) {
        return kill_one(caller, process_by_pid(request->pid), request);
    }
    if (request->pid == EVERY_PROCESS) {
        return kill_all(caller, request);
    }
    if (request->pid == INT32_MIN) {
        return -ESRCH;
    }
    return kill_members(caller, request->pid == 0 ? caller->process_group : -request->pid, request);
}

/* From the system itself, so no permission is needed. */
void kill_group(const struct pm_signal_group *request)
{
    if (request->signal <= 0 || request->signal > PM_SIGNALS) {
        return;
    }
    for (struct process *target = group_first_member(request->process_group); target != NULL;
         target = LIST_NEXT(target, in_group)) {
        if ((request->session == 0 || target->session == request->session) &&
            (!request->is_for_leader || target->pid == request->process_group)) {
            signal_from_system(target, request->signal);
        }
    }
}

/* Sent with the caller's own rights, since only the caller says that its terminal refused it. */
int64_t serve_pm_background(struct thread *thread, const struct pm_stop *stop)
{
    struct process *caller = thread->process;
    int signal = stop->signal;
    if (signal != SIGTTIN && signal != SIGTTOU) {
        return -EINVAL;
    }
    if (job_is_orphaned(caller->process_group)) {
        return -EIO;
    }
    return serve_pm_kill(thread, &(struct pm_kill){.signal = signal});
}

/* A process asked for each of these itself, so no permission is needed. */
void kill_for_message_queues(void)
{
    for (struct vfs_notice notice; files_take_notice(&notice);) {
        struct process *process = process_by_pid(notice.pid);
        struct thread *thread = notice.thread != 0 ? thread_by_id(notice.thread) : NULL;
        bool has_target = notice.thread != 0 ? thread != NULL && thread->process == process
                                             : !notice.is_withdrawn;
        if (process != NULL && process->endpoint == notice.process && notice.signal != 0 &&
            has_target) {
            signal_send_to(process, thread,
                           &(struct pm_signal){.value = notice.value,
                                               .number = notice.signal,
                                               .code = notice.is_withdrawn ? SI_KERNEL : SI_MESGQ,
                                               .pid = notice.sender,
                                               .user = notice.senders_user});
        }
    }
}

static void tell_owner(const struct vfs_io_signal *signal, struct process *target)
{
    if (user_may_signal(signal->real_user, signal->effective_user, target)) {
        signal_from_system(target, SIGIO);
    }
}

/* SIGIO is sent with the rights of whoever chose the file's owner. */
void kill_for_files(void)
{
    for (struct vfs_io_signal signal; files_take_io_signal(&signal);) {
        if (signal.owner > 0) {
            struct process *target = process_by_pid(signal.owner);
            if (target != NULL && target->endpoint == signal.process) {
                tell_owner(&signal, target);
            }
            continue;
        }
        for (struct process *target = group_first_member(-signal.owner); target != NULL;
             target = LIST_NEXT(target, in_group)) {
            tell_owner(&signal, target);
        }
    }
}

int64_t serve_pm_signal_group(struct thread *, const struct pm_signal_group *request)
{
    kill_group(request);
    return 0;
}

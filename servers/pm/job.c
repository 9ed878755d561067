/*
 * Process groups, sessions, and stopping and continuing. A group lies within one session. No
 * process stays stopped in an orphaned group, where no shell is left to continue it.
 */
#include "servers/pm/files.h"
#include "servers/pm/group.h"
#include "servers/pm/pm.h"

static int check_may_move(const struct process *caller, const struct process *target)
{
    if (target == NULL || (target != caller && target->parent != caller)) {
        return -ESRCH;
    }
    if (target->session != caller->session) {
        return -EPERM;
    }
    if (target != caller && target->has_execed) {
        return -EACCES;
    }
    return target->session == target->pid ? -EPERM : 0;
}

int64_t serve_pm_set_group(struct thread *thread, const struct pm_set_group *request)
{
    struct process *caller = thread->process;
    if (request->process_group < 0) {
        return -EINVAL;
    }
    struct process *target = request->pid == 0 ? caller : process_by_pid(request->pid);
    int error = check_may_move(caller, target);
    if (error != 0) {
        return error;
    }
    int32_t group = request->process_group == 0 ? target->pid : request->process_group;
    if (group == target->process_group) {
        return 0;
    }
    if (group != target->pid) {
        const struct process *member = group_first_member(group);
        if (member == NULL || member->session != caller->session) {
            return -EPERM;
        }
    }
    error = group_join(target, group, target->session);
    if (error == 0 && process_is_alive(target)) {
        files_update_identity(target);
    }
    return error;
}

int64_t serve_pm_new_session(struct thread *thread)
{
    struct process *caller = thread->process;
    if (group_first_member(caller->pid) != NULL) {
        return -EPERM;
    }
    int error = group_join(caller, caller->pid, caller->pid);
    if (error != 0) {
        return error;
    }
    files_update_identity(caller);
    return caller->session;
}

/* Whether its parent could be the shell that controls its job. */
bool job_is_anchored_by_parent(const struct process *process)
{
    const struct process *parent = process->parent;
    return parent != NULL && parent->pid != INIT_PID && parent->session == process->session &&
           parent->process_group != process->process_group;
}

bool job_is_orphaned(int32_t process_group)
{
    return group_find(process_group)->anchors == 0;
}

void job_hang_up_if_orphaned(int32_t process_group)
{
    const struct group *group = group_find(process_group);
    if (group->stopped > 0 && group->anchors == 0) {
        kill_group(&(struct pm_signal_group){.process_group = process_group, .signal = SIGHUP});
        kill_group(&(struct pm_signal_group){.process_group = process_group, .signal = SIGCONT});
    }
}

void job_stop(struct process *process, int signal)
{
    process->life = LIFE_STOPPED;
    process->event_code = CLD_STOPPED;
    process->event_status = signal;
    FOR_EACH_THREAD (thread, process) {
        kernel_process_stop(thread->endpoint);
        /* A held read would go on taking the terminal's input. libc makes the call again later. */
        signal_interrupt(thread);
    }
    wait_announce(process);
}

void job_continue(struct process *process)
{
    process->life = LIFE_RUNNING;
    process->event_code = CLD_CONTINUED;
    process->event_status = SIGCONT;
    FOR_EACH_THREAD (thread, process) {
        kernel_process_continue(thread->endpoint);
    }
    wait_announce(process);
}

/*
 * pm, the process manager: its handlers. Each ends with exit_finish, so between two messages no
 * dying process can run, and within a handler no record disappears from under a loop.
 */
#include "servers/pm/files.h"
#include "servers/pm/pm.h"

#define REQUEST(type) PAYLOAD_AS(const struct type, &request->payload)
#define REPLY(type)   PAYLOAD_AS(struct type, reply)

static int64_t get_identity(const struct process *caller, int32_t pid, struct pm_identity *reply)
{
    const struct process *target = pid == 0 ? caller : process_by_pid(pid);
    if (target == NULL) {
        return -ESRCH;
    }
    *reply = process_identity(target);
    return 0;
}

static int64_t get_usage(const struct process *caller, struct pm_times_reply *reply)
{
    struct process_usage own = resource_usage(caller);
    *reply = (struct pm_times_reply){
        .usage.own = resource_summary(&own),
        .usage.children = resource_summary(&caller->children_usage),
        .own_system_ns = own.system_ns,
        .children_system_ns = caller->children_usage.system_ns,
    };
    return 0;
}

static int64_t get_cpu_time(const struct process *caller, int32_t pid)
{
    const struct process *target = pid == 0 ? caller : process_by_pid(pid);
    return target == NULL ? -ESRCH : (int64_t)resource_cpu_ns(target);
}

static int64_t prepare_measurement(const struct pm_measured *measured)
{
    const struct process *target = process_by_pid(measured->pid);
    if (target == NULL || !process_is_alive(target)) {
        return -ESRCH;
    }
    files_supply_all(target, measured);
    return target->endpoint;
}

static int64_t serve(struct process *caller, const struct message *request, struct payload *reply)
{
    switch (request->type) {
    case PM_FORK:
        return fork_process(caller);
    case PM_EXEC:
        return exec_request(caller, request);
    case PM_EXIT:
        return exit_request(caller, REQUEST(pm_exit)->status);
    case PM_WAIT:
        return wait_request(caller, REQUEST(pm_wait), REPLY(pm_wait_reply));
    case PM_IDENTITY:
        return get_identity(caller, REQUEST(pm_target)->pid, REPLY(pm_identity));
    case PM_SET_GROUP:
        return job_set_group(caller, REQUEST(pm_set_group));
    case PM_NEW_SESSION:
        return job_new_session(caller);
    case PM_SET_IDS:
        return credentials_set_ids(caller, REQUEST(pm_set_ids));
    case PM_GET_GROUPS:
        return credentials_get_groups(caller, request->buffers[0]);
    case PM_SET_GROUPS:
        return credentials_set_groups(caller, request->buffers[0]);
    case PM_KILL:
        return kill_request(caller, REQUEST(pm_kill));
    case PM_SIGNAL_CHECK:
        return signal_check(caller, REQUEST(pm_signal_set)->signals);
    case PM_SIGNAL_TAKE:
        return signal_take(caller, REPLY(pm_signal));
    case PM_SIGNAL_WAIT:
        return signal_wait(caller, REQUEST(pm_signal_wait), REPLY(pm_signal));
    case PM_RECOVER:
        caller->fatal_signal = 0;
        return 0;
    case PM_BACKGROUND:
        return kill_background(caller, REQUEST(pm_signal_group)->signal);
    case PM_TIMER:
        return timer_request(caller, REQUEST(pm_timer), REPLY(pm_timer));
    case PM_TIMER_CREATE:
        return created_timer_add(caller, REQUEST(pm_new_timer));
    case PM_TIMER_DELETE:
        return created_timer_delete(caller, REQUEST(pm_timer)->id);
    case PM_USAGE:
        return get_usage(caller, REPLY(pm_times_reply));
    case PM_CPU_TIME:
        return get_cpu_time(caller, REQUEST(pm_target)->pid);
    case PM_LIMIT:
        return resource_limit(caller, REQUEST(pm_limit), REPLY(pm_limit));
    case PM_LIST:
        return resource_list(request->buffers[0]);
    case PM_POWER_OFF:
        return exit_power_off(caller);
    default:
        return -ENOSYS;
    }
}

static int64_t on_call(const struct message *request, struct payload *reply)
{
    if (request->sender == ENDPOINT_ATTEST && request->type == PM_ENDPOINT) {
        return prepare_measurement(REQUEST(pm_measured));
    }
    bool needs_memory = request->type == PM_FORK || request->type == PM_EXEC;
    for (;;) {
        struct process *caller = process_by_endpoint(request->sender);
        if (caller == NULL) {
            return -EPERM;
        }
        int64_t result = serve(caller, request, reply);
        bool is_alive = process_is_alive(caller);
        bool retries = needs_memory && result == -ENOMEM && oom_make_room(caller);
        exit_finish();
        if (!retries) {
            return is_alive ? result : REPLY_LATER;
        }
    }
}

static void on_send(const struct message *request)
{
    bool is_terminal = request->sender == ENDPOINT_TTY || request->sender == ENDPOINT_VFS;
    if (is_terminal && request->type == PM_SIGNAL_GROUP) {
        kill_group(REQUEST(pm_signal_group));
        exit_finish();
    }
    /* The queue has room now, and either of these may hold a signal that found none. */
    ipc_notify(ENDPOINT_TTY);
    ipc_notify(ENDPOINT_VFS);
}

static void on_cancel(endpoint_t endpoint)
{
    struct process *process = process_by_endpoint(endpoint);
    if (process != NULL && process->held != HELD_NONE) {
        process_answer(process, -EINTR, NULL);
    }
}

static void on_timer(void)
{
    timer_expire();
    exit_finish();
}

static void on_fault(endpoint_t endpoint, const struct fault *fault)
{
    struct process *process = process_by_endpoint(endpoint);
    if (process != NULL) {
        fault_handle(process, fault);
        exit_finish();
    }
}

static void on_slice(void)
{
    if (exec_queue_first() == NULL) {
        exit_finish();
        return;
    }
    const struct message request = *exec_queue_first();
    struct payload reply = {0};
    int64_t result = on_call(&request, &reply);
    if (result != REPLY_LATER) {
        ipc_reply(request.sender, result, NULL);
    }
}

static void ask_for_slice(void)
{
    if (exit_has_work() || exec_queue_first() != NULL) {
        component_request_slice();
    }
}

const struct component component = {
    .start = fork_init,
    .call = on_call,
    .send = on_send,
    .cancel = on_cancel,
    .timer = on_timer,
    .slice = on_slice,
    .fault = on_fault,
    .between_messages = ask_for_slice,
};

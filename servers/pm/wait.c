/*
 * Telling parents what became of their children. A child holds at most one unreported event, its
 * latest.
 */
#include "servers/pm/pm.h"

#define WAIT_EVENTS  (PM_WAIT_EXITED | PM_WAIT_STOPPED | PM_WAIT_CONTINUED)
#define WAIT_OPTIONS (WAIT_EVENTS | PM_WAIT_POLL | PM_WAIT_PEEK)

static const uint32_t option_for[] = {
    [NEWS_ENDED] = PM_WAIT_EXITED,
    [NEWS_STOPPED] = PM_WAIT_STOPPED,
    [NEWS_CONTINUED] = PM_WAIT_CONTINUED,
    [NEWS_NONE] = 0,
};

static void report(struct process *child, uint32_t options, struct pm_waited *reply)
{
    struct process_usage usage = child->life == LIFE_ZOMBIE ? child->usage : resource_usage(child);
    resource_add(&usage, &child->children_usage);
    *reply = (struct pm_waited){
        .usage = usage,
        .pid = child->pid,
        .user = child->credentials.user.real,
        .code = child->event_code,
        .status = child->event_status,
    };
    if (options & PM_WAIT_PEEK) {
        return;
    }
    child->event_code = 0;
    if (child->life == LIFE_ZOMBIE) {
        resource_add(&child->parent->children_usage, &usage);
        process_free(child);
    } else {
        family_refile(child);
    }
}

/* These two return zero with an event, -ECHILD if none can come, or else REPLY_LATER. */
static int64_t collect_from(struct process *child, uint32_t options, struct pm_waited *reply)
{
    if (!(options & option_for[child->news])) {
        return child->life == LIFE_ZOMBIE ? -ECHILD : REPLY_LATER;
    }
    report(child, options, reply);
    return 0;
}

static int64_t collect(struct process *parent, const struct pm_wait *wait, struct pm_waited *reply)
{
    if (wait->selector == PM_SELECT_PROCESS) {
        struct process *child = process_by_pid(wait->id);
        bool is_child = child != NULL && child->parent == parent;
        return is_child ? collect_from(child, wait->options, reply) : -ECHILD;
    }
    int64_t result = -ECHILD;
    int32_t group = wait->selector == PM_SELECT_GROUP ? wait->id : ANY_GROUP;
    for (enum news news = NEWS_ENDED; news <= NEWS_NONE; news++) {
        struct process *child = family_find_child(parent, news, group);
        int64_t own = child == NULL ? -ECHILD : collect_from(child, wait->options, reply);
        if (own == 0) {
            return 0;
        }
        result = own == REPLY_LATER ? own : result;
    }
    return result;
}

int64_t serve_pm_wait(struct thread *caller, const struct pm_wait *wait, struct pm_waited *reply)
{
    if (wait->selector > PM_SELECT_GROUP || (wait->options & ~WAIT_OPTIONS) ||
        !(wait->options & WAIT_EVENTS)) {
        return -EINVAL;
    }
    caller->wait = *wait;
    if (wait->selector == PM_SELECT_GROUP && wait->id == 0) {
        caller->wait.id = caller->process->process_group;
    }
    int64_t result = collect(caller->process, &caller->wait, reply);
    if (result != REPLY_LATER) {
        return result;
    }
    if (wait->options & PM_WAIT_POLL) {
        return 0;
    }
    caller->held = HELD_WAIT;
    return REPLY_LATER;
}

static void retry_held_wait(struct thread *waiter)
{
    union pm_wait_call held = {.payload = {{0}}};
    int64_t result = collect(waiter->process, &waiter->wait, &held.reply);
    if (result != REPLY_LATER) {
        thread_answer(waiter, result, &held.payload);
    }
}

/* Reports the child's event. A zombie's record may be gone afterwards. */
void wait_announce(struct process *child)
{
    struct process *parent = child->parent;
    if (parent == NULL) {
        return;
    }
    struct pm_signal signal = {
        .number = SIGCHLD,
        .code = child->event_code,
        .pid = child->pid,
        .user = child->credentials.user.real,
        .status = child->event_status,
    };
    struct pm_signal_state state = signal_state(parent);
    bool has_ended = child->life == LIFE_ZOMBIE;
    bool is_ignored = state.ignored & PM_SIGNAL_BIT(SIGCHLD);
    if (has_ended && (is_ignored || (state.child_flags & PM_CHILD_NO_WAIT))) {
        process_free(child);
    } else {
        family_refile(child);
    }
    /* The wait is answered first, or the signal would interrupt it. */
    FOR_EACH_THREAD (thread, parent) {
        if (thread->held == HELD_WAIT && process_is_alive(parent)) {
            retry_held_wait(thread);
        }
    }
    if (!is_ignored && (has_ended || !(state.child_flags & PM_CHILD_NO_STOP))) {
        signal_send(parent, &signal);
    }
}

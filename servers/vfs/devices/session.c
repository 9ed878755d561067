/*
 * vfs knows each caller's group and session, so it decides who may use a terminal. tty is told the
 * foreground group only so that it can signal it.
 */
#include "session.h"

#include "hang_up.h"
#include "lib/order.h"
#include "servers/vfs/process.h"

#include <errno.h>
#include <stdlib.h>

static RB_HEAD(session_table, session) table;

static int compare(const struct session *first, const struct session *second)
{
    return ORDER(first->id, second->id);
}

RB_GENERATE_STATIC(session_table, session, in_table, compare)

static struct session *find(int32_t id)
{
    struct session key;
    key.id = id;
    return RB_FIND(session_table, &table, &key);
}

static void destroy(struct session *session)
{
    free(session->for_leader);
    free(session->for_foreground);
    free(session);
}

static struct session *create(const struct process *leader)
{
    struct session *session = calloc(1, sizeof *session);
    if (!session) {
        return NULL;
    }
    session->id = leader->session;
    session->foreground = leader->process_group;
    session->for_leader = hang_up_reserve();
    session->for_foreground = hang_up_reserve();
    if (!session->for_leader || !session->for_foreground) {
        destroy(session);
        return NULL;
    }
    return session;
}

static void forget(struct session *session)
{
    if (!session) {
        return;
    }
    if (session->terminal) {
        session->terminal->session = NULL;
        terminal_tell_foreground(session->terminal);
    }
    RB_REMOVE(session_table, &table, session);
    destroy(session);
}

static bool is_leader(const struct process *process)
{
    return process->pid == process->session;
}

struct terminal *session_terminal(const struct process *process)
{
    const struct session *session = process->has_left_terminal ? NULL : find(process->session);
    return session ? session->terminal : NULL;
}

bool session_is_controlled(const struct process *process, const struct terminal *terminal)
{
    return terminal->session && terminal->session->id == process->session &&
           !process->has_left_terminal;
}

bool session_is_in_background(const struct process *process, const struct terminal *terminal)
{
    return session_is_controlled(process, terminal) &&
           process->process_group != terminal->session->foreground;
}

int session_take(const struct process *caller, struct terminal *terminal, bool by_force)
{
    if (is_leader(caller) && session_is_controlled(caller, terminal)) {
        return 0;
    }
    bool may_steal = by_force && access_is_root(&caller->credentials);
    if (!is_leader(caller) || session_terminal(caller) || (terminal->session && !may_steal)) {
        return -EPERM;
    }
    struct session *session = create(caller);
    if (!session) {
        return -ENOMEM;
    }
    forget(find(caller->session));
    forget(terminal->session);
    RB_INSERT(session_table, &table, session);
    session->terminal = terminal;
    terminal->session = session;
    terminal_tell_foreground(terminal);
    return 0;
}

int session_give_up(struct process *caller, const struct terminal *terminal)
{
    if (!session_is_controlled(caller, terminal)) {
        return -ENOTTY;
    }
    caller->has_left_terminal = !is_leader(caller);
    session_leave(caller);
    return 0;
}

int session_set_foreground(const struct process *caller, struct terminal *terminal,
                           struct buffer argument)
{
    int32_t group = 0;
    int error = session_is_controlled(caller, terminal)
                    ? buffer_read(argument, 0, &group, sizeof group)
                    : -ENOTTY;
    if (error || group <= 0) {
        return error ? error : -EINVAL;
    }
    /* A group that vfs can't find may still have zombies. pm signals none outside the session. */
    const struct process *member = process_find_in_group(group);
    if (member && member->session != caller->session) {
        return -EPERM;
    }
    terminal->session->foreground = group;
    terminal_tell_foreground(terminal);
    return 0;
}

void session_hang_up(struct terminal *terminal)
{
    struct session *session = terminal->session;
    if (!session) {
        return;
    }
    hang_up(session->for_leader, (struct pm_signal_group){.process_group = session->id,
                                                          .session = session->id,
                                                          .is_for_leader = true});
    session->for_leader = NULL;
    session->terminal = NULL;
    terminal->session = NULL;
}

void session_leave(const struct process *process)
{
    struct session *session = is_leader(process) ? find(process->session) : NULL;
    if (!session) {
        return;
    }
    hang_up(session->for_foreground,
            (struct pm_signal_group){.process_group = session->foreground, .session = session->id});
    session->for_foreground = NULL;
    forget(session);
}

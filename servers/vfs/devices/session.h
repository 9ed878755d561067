/* Job control: which session has a terminal, and which of its groups is in the foreground. */
#ifndef SERVERS_VFS_DEVICES_SESSION_H
#define SERVERS_VFS_DEVICES_SESSION_H

#include "terminal.h"

struct process;

/* A session has a record from when it takes a terminal until its leader lets go, or ends. */
struct session {
    int32_t id;
    int32_t foreground;
    struct terminal *terminal; /* NULL once that has hung up */
    struct hang_up *for_leader;
    struct hang_up *for_foreground;
    RB_ENTRY(session) in_table;
};

/* The process's controlling terminal, or NULL. */
struct terminal *session_terminal(const struct process *process);

bool session_is_controlled(const struct process *process, const struct terminal *terminal);
bool session_is_in_background(const struct process *process, const struct terminal *terminal);

/* TIOCSCTTY, TIOCNOTTY and TIOCSPGRP. Root may take another session's terminal by force. */
int session_take(const struct process *caller, struct terminal *terminal, bool by_force);
int session_give_up(struct process *caller, const struct terminal *terminal);
int session_set_foreground(const struct process *caller, struct terminal *terminal,
                           struct buffer argument);

/* The terminal's master has gone. The leader hears now, and the foreground when the leader ends. */
void session_hang_up(struct terminal *terminal);

/* If the process leads a session that has or had a terminal, hangs up on the foreground group. */
void session_leave(const struct process *process);

#endif

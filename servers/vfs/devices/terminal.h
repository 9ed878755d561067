/*
 * vfs's record of a terminal: who has it open, who waits for it, and all that tty would need again
 * after a crash. The bytes are tty's. A pseudo-terminal's record lasts while either side is open.
 */
#ifndef SERVERS_VFS_DEVICES_TERMINAL_H
#define SERVERS_VFS_DEVICES_TERMINAL_H

#include "interfaces/protocols/filesystem.h"
#include "interfaces/protocols/tty.h"
#include "servers/vfs/wait.h"

struct credentials;

struct terminal_side {
    uint32_t files;
    uint32_t events;   /* of a pseudo-terminal: poll's, from tty's last reply */
    bool is_exclusive; /* TIOCEXCL */
    struct wait_queue waiters;
    struct wait_queue writing_line; /* readers have none, since each may have its own time limit */
};

struct terminal {
    uint32_t number;
    uint32_t payer;
    struct terminal_side sides[TTY_SIDES];
    bool is_locked;                  /* until unlockpt */
    bool is_hung_up;                 /* the master has gone, and tty has forgotten it */
    bool is_deserted;                /* the slave has been open, and is not now */
    struct session *session;         /* that it controls, if any */
    struct fs_attributes attributes; /* of its node in /dev/pts */
    bool has_modes;                  /* if not, they are still the usual ones */
    struct tty_modes modes;
    RB_ENTRY(terminal) in_table;
};

struct terminal *terminal_console(void);

/* The pseudo-terminal of that number, or NULL. */
struct terminal *terminal_find(uint32_t number);

/* The first whose number is at least that, and that is not hung up, or NULL. */
struct terminal *terminal_find_from(uint32_t number);

/* A locked pseudo-terminal with the lowest free number. -ENOSPC past the limits. */
int terminal_create(const struct credentials *owner, struct terminal **created);
void terminal_hang_up(struct terminal *terminal);
void terminal_destroy(struct terminal *terminal);

/* For the requests that reply with a tty_status. Wakes those for whom that is news. */
int64_t terminal_call(struct terminal *terminal, struct message *message);

void terminal_wake(struct terminal *terminal, enum tty_side side);

/* Must follow each change of its session, or of that session's foreground group. */
void terminal_tell_foreground(struct terminal *terminal);

#endif

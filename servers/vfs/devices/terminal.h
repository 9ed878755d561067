/* Job control: which session has the terminal, and which of its groups is in the foreground. */
#ifndef SERVERS_VFS_DEVICES_TERMINAL_H
#define SERVERS_VFS_DEVICES_TERMINAL_H

#include "servers/vfs/files/file.h"

struct process;

/* A session leader takes a free terminal by opening it without O_NOCTTY. */
void terminal_open(const struct process *process, struct file *file, uint32_t flags);

/* /dev/tty: -ENXIO if the process has no controlling terminal. */
int terminal_open_own(const struct process *process, struct file *file);

/* If the process leads the terminal's session, hangs up on the foreground group. */
void terminal_leave(const struct process *process);

#endif

/* Open files of terminals. Each of these connects a new file, or leaves it alone and fails. */
#ifndef SERVERS_VFS_DEVICES_TERMINAL_FILE_H
#define SERVERS_VFS_DEVICES_TERMINAL_FILE_H

#include "servers/vfs/files/file.h"

struct process;
struct terminal;

/* A session's leader that has no terminal takes a free one by opening it without O_NOCTTY. */
int terminal_file_open(const struct process *process, struct file *file, struct terminal *terminal,
                       uint32_t flags);

/* /dev/ptmx: the master of a new pseudo-terminal. */
int terminal_file_open_master(const struct process *process, struct file *file);

#endif

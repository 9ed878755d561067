/* Pipes and FIFOs. A pipe belongs to a vnode, for as long as a file has it open. */
#ifndef SERVERS_VFS_STREAMS_PIPE_H
#define SERVERS_VFS_STREAMS_PIPE_H

#include "servers/vfs/files/file.h"

/* Makes a new file an end of its vnode's pipe. */
int pipe_open(struct file *file);

/* Whether open must go on waiting for the other end. */
bool pipe_awaits_partner(const struct file *file);

#endif

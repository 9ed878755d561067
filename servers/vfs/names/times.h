/*
 * The times that change when a file is used in a way that its file system doesn't see, such as a
 * write to a pipe. The use has succeeded by then, so none of these reports a failure.
 */
#ifndef SERVERS_VFS_NAMES_TIMES_H
#define SERVERS_VFS_NAMES_TIMES_H

#include "vnode.h"

/* The time of day, which may be a millisecond behind. */
int64_t times_now_ns(void);

void times_note_access(struct node node);

/* For a pipe, with or without a name. */
void times_note_pipe_read(struct vnode *vnode);
void times_note_pipe_write(struct vnode *vnode);

#endif

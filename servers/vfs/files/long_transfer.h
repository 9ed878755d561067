/* Reads and writes of files that are always ready, which may be gigabytes long. */
#ifndef SERVERS_VFS_FILES_LONG_TRANSFER_H
#define SERVERS_VFS_FILES_LONG_TRANSFER_H

#include "file.h"

/* Serves a VFS_READ or a VFS_WRITE, a piece in each slice. */
int64_t long_transfer_continue(struct file *file, const struct transfer *request,
                               struct buffer bytes);

/* Lets go of what the process's transfer holds, if it has one. */
void long_transfer_end(struct caller *caller);

/* Whether a write to the file is under way. No other change of its size may come in between. */
bool long_transfer_is_writing(struct node node);

/* Waits for any long transfer to end. Returns what the handler should. */
int64_t long_transfer_await(struct caller *caller);

#endif

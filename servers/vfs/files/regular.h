/* Changing a regular file's size. */
#ifndef SERVERS_VFS_FILES_REGULAR_H
#define SERVERS_VFS_FILES_REGULAR_H

#include "servers/vfs/names/path.h"

int regular_truncate(const struct path *path, uint64_t size);

/* For a process that will change the file through a mapping, unseen by vfs. */
int regular_allow_changes(const struct process *writer, struct node node);

#endif

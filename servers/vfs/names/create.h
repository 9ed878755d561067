/* Making a file where a path ends. */
#ifndef SERVERS_VFS_NAMES_CREATE_H
#define SERVERS_VFS_NAMES_CREATE_H

#include "path.h"

/* `mode` has the type. `target` is for a symbolic link. On success, `path` names the new file. */
int create_file(struct path *path, uint32_t mode, struct buffer target);

#endif

/* Device nodes: those that /dev starts with, and what opening any node leads to. */
#ifndef SERVERS_VFS_DEVICES_DEVFS_H
#define SERVERS_VFS_DEVICES_DEVFS_H

#include "servers/vfs/names/path.h"

/* Makes the nodes, and the folders to mount on, in an empty file system. */
int devfs_populate(struct node root);

/* Connects a new file to the device that the path has reached. */
int devfs_open(const struct path *path, struct file *file, uint32_t flags);

#endif

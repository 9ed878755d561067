/* /dev: one fixed directory, which vfs serves itself, with an empty one in it to mount on. */
#ifndef SERVERS_VFS_DEVICES_DEVFS_H
#define SERVERS_VFS_DEVICES_DEVFS_H

#include "servers/vfs/names/cache.h"

#define DEVFS_ROOT 1

struct file;
struct process;

/* Returns the inode, or zero. */
uint32_t devfs_lookup(uint32_t directory, const struct name *name);
struct name devfs_name(uint32_t inode);
void devfs_attributes(uint32_t inode, struct fs_attributes *attributes);
int64_t devfs_read_directory(uint64_t *position, struct buffer entries);

/* Connects a new file to its device, or replaces it with the file that the device stands for. */
int devfs_open(struct process *process, struct file **file, uint32_t flags);

#endif

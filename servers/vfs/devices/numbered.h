/*
 * /dev/pts and /dev/fd: two file systems that vfs serves itself. Each is one folder of device
 * nodes, whose names are their minor numbers.
 */
#ifndef SERVERS_VFS_DEVICES_NUMBERED_H
#define SERVERS_VFS_DEVICES_NUMBERED_H

#include "servers/vfs/names/cache.h"

#define NUMBERED_ROOT 1

struct process;

static inline bool numbered_has(struct node node)
{
    return node.mount == MOUNT_TERMINALS || node.mount == MOUNT_DESCRIPTORS;
}

/* Returns the inode, or zero. In /dev/fd it finds any number, since that depends on who asks. */
uint32_t numbered_lookup(struct node folder, const struct name *name);

int numbered_attributes(struct node node, struct fs_attributes *attributes);
int numbered_change(struct node node, const struct fs_change *change);
int64_t numbered_list(const struct process *reader, struct node folder, uint64_t *position,
                      struct buffer entries);

#endif

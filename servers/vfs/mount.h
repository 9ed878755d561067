/* The file systems, and where they are joined into one tree. */
#ifndef SERVERS_VFS_MOUNT_H
#define SERVERS_VFS_MOUNT_H

#include <riffle/annotations.h>
#include <riffle/message.h>
#include <stdbool.h>

enum mount_index {
    MOUNT_PIPES, /* outside the tree: it only numbers the pipes that have no name */
    MOUNT_ROOT,
    MOUNT_DEVICES,
    MOUNT_COUNT,
};

/* Names a file of any kind. It is a plain value, and keeps nothing alive: a vnode does that. */
struct RIFFLE_PINNED node {
    uint32_t mount;
    uint32_t inode;
};

static inline bool node_equal(struct node first, struct node second)
{
    return first.mount == second.mount && first.inode == second.inode;
}

void mount_start(void);
struct node mount_root(void);

/* The root of what is mounted on `directory`, or else `directory`. */
struct node mount_enter(struct node directory);

/* The directory that `root` is mounted on, or else `root`. */
struct node mount_leave(struct node root);

bool mount_has_server(uint32_t mount);

/* A request of filesystem.h. Without a server, nothing can be changed: -EPERM. */
int64_t mount_call(uint32_t mount, struct message *message);

/* Sends FS_SYNC or FS_UNMOUNT to every server, and returns the first error. */
int mount_call_all(uint16_t type);

#endif

/* The file systems, and where they are joined into one tree. */
#ifndef SERVERS_VFS_NAMES_MOUNT_H
#define SERVERS_VFS_NAMES_MOUNT_H

#include <riffle/annotations.h>
#include <riffle/message.h>
#include <stdbool.h>

enum mount_index {
    MOUNT_PIPES, /* outside the tree: it only numbers the sockets, and the pipes that have no name
                  */
    MOUNT_ROOT,
    MOUNT_DEVICES,
    MOUNT_TERMINALS,
    MOUNT_DESCRIPTORS,
    MOUNT_FIRST_FREE, /* from here on, each is a tmpfs, a share or unused */
    MOUNT_COUNT = 34,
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

/* These mount a new tmpfs, and a folder of the host's, on a directory. */
int mount_add(struct node directory);
int mount_add_share(struct node directory, uint32_t number);
int mount_remove(struct node root);

/* The root of a mount that is in the tree, or else inode zero. */
struct node mount_root_of(uint32_t mount);
const char *mount_type(uint32_t mount);

bool mount_has_server(uint32_t mount);

/* Whether it is a share: see live.h. */
bool mount_is_live(uint32_t mount);

/* Whether device nodes may be made there, and lead to their devices. */
bool mount_has_devices(uint32_t mount);

/* A request of filesystem.h. Without a server, nothing can be changed: -EPERM. */
int64_t mount_call(uint32_t mount, struct message *message);

#endif

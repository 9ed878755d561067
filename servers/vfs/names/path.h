/* From a path to a node. */
#ifndef SERVERS_VFS_NAMES_PATH_H
#define SERVERS_VFS_NAMES_PATH_H

#include "node.h"
#include "servers/vfs/process.h"
#include "servers/vfs/request.h"

/* What to do with a symbolic link at the end of a path. */
enum last_link {
    LINK_FOLLOW,
    LINK_CREATE, /* follow, unless a slash comes after it */
    LINK_KEEP,   /* unless a slash comes after it */
    LINK_ENTRY,  /* never follow: the caller makes or removes the name itself */
};

enum last_name {
    NAME_ORDINARY,
    NAME_DOT,
    NAME_DOT_DOT,
    NAME_ROOT, /* the path is only slashes */
};

struct path {
    /* The caller's part. */
    const struct process *process;
    const struct credentials *credentials; /* the process's effective ones, if NULL */
    enum last_link last_link;
    bool is_urgent; /* otherwise the walk calls busy_allow */

    /* Where the path ends. */
    struct entry entry;
    struct fs_attributes directory_attributes;
    enum last_name last_name;
    bool ends_in_slash;

    /* What is there. */
    bool exists;
    struct node node;
    struct fs_attributes attributes;
    struct file *file;       /* if a descriptor named it */
    struct file *descriptor; /* if the last name was /dev/fd/N or the like, and led here */
};

/* Whether `..` leads no further up from there. */
bool path_is_root(const struct process *process, struct node directory);

/* If the path has stopped at a descriptor's node, takes it on to the descriptor's file. */
int path_follow_descriptor(struct path *path);

/* Succeeds if all but the last name exist. `start` is a descriptor or AT_FDCWD. */
int path_walk(struct path *path, int32_t start, struct buffer text);

/* The file must exist. No buffer at all names `start` itself. */
int path_find(struct path *path, int32_t start, struct buffer text);

/* path_find for a request's vfs_path, whose only flag may be AT_SYMLINK_NOFOLLOW. */
int path_find_requested(struct path *path, const struct caller *caller,
                        const struct vfs_path *arguments, struct buffer text);

#endif

/*
 * What vfs remembers of the file systems: attributes by node, and nodes by name. Only vfs changes
 * a mounted file system, and node.c reports every change here, so an entry is never wrong.
 * Shares are the exception: see live.h.
 */
#ifndef SERVERS_VFS_NAMES_CACHE_H
#define SERVERS_VFS_NAMES_CACHE_H

#include "interfaces/protocols/filesystem.h"
#include "lib/kept_attributes.h"
#include "mount.h"

struct name {
    uint32_t length;
    char text[FS_NAME_MAX]; /* no NUL */
};

struct RIFFLE_BULK cached_node {
    struct kept_attributes attributes;
    uint64_t version; /* of the contents; zero until somebody asks */
    uint64_t run;     /* the only effort_run in which a share's is true; zero for any other */
    uint32_t mount;
    uint32_t is_dated; /* its sectors, or a directory's size, link count and times, may be old */
};

void cache_start(void);

/* NULL on a miss. The entry is good until the next cache_store_node. */
struct cached_node *cache_find_node(struct node node);
struct cached_node *cache_store_node(uint32_t mount, const struct fs_attributes *attributes);
void cache_forget_node(struct node node);

/* An inode of zero records that the directory has no such name. */
bool cache_find_name(struct node directory, const struct name *name, uint32_t *inode);
void cache_store_name(struct node directory, const struct name *name, uint32_t inode);
void cache_forget_name(struct node directory, const struct name *name);

/* What a directory was last called. It may be another's name by now, so look it up to be sure. */
bool cache_find_hint(struct node directory, struct name *name);
void cache_store_hint(struct node directory, const struct name *name);

void cache_date_mount(uint32_t mount);
void cache_forget_mount(uint32_t mount);

#endif

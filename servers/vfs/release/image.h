/*
 * The release's files, which vfs reads from a disk of their own. They are nodes of the root mount,
 * with inode numbers that no root disk has.
 */
#ifndef SERVERS_VFS_RELEASE_IMAGE_H
#define SERVERS_VFS_RELEASE_IMAGE_H

#include "interfaces/release.h"
#include "servers/vfs/names/cache.h"

#define IMAGE_FIRST_INODE 0xfff00000U

static inline bool image_has(struct node node)
{
    return node.inode >= IMAGE_FIRST_INODE && node.mount == MOUNT_ROOT;
}

static inline struct node image_node(uint32_t number)
{
    return (struct node){.mount = MOUNT_ROOT, .inode = IMAGE_FIRST_INODE + number};
}

static inline uint32_t image_number(struct node node)
{
    return node.inode - IMAGE_FIRST_INODE;
}

/* Returns how many entries there are. A system can't do without them. */
uint32_t image_open(void);

const struct release_entry *image_entry(uint32_t number);
struct name image_name(uint32_t number);

/* The number of the entry with that name in a directory, or zero. */
uint32_t image_find(uint32_t directory, const char *name, size_t length);

/* Reads a file or a link's target, and returns how many bytes. */
int64_t image_read(struct node node, uint64_t offset, struct buffer bytes);

#endif

/*
 * Extended attributes. Each lies after the fields of a large inode, or else in one block, which
 * inodes may share. Only ACLs are ever looked at; the others are left as they are.
 */
#ifndef SERVERS_EXT2_EXTENDED_H
#define SERVERS_EXT2_EXTENDED_H

#include "servers/ext2/inode.h"

/* The format's numbers, which stand for whole names. */
enum extended_name {
    EXTENDED_ACCESS_ACL = 2,
    EXTENDED_DEFAULT_ACL = 3,
};

struct extended_value {
    enum extended_name name;
    uint32_t size; /* less than a block */
    uint8_t *bytes;
};

static inline bool extended_may_exist(const struct inode *inode)
{
    return inode->holds_attributes || inode->disk.attribute_block != 0;
}

/*
 * Fills in the size, and the bytes unless they are NULL. -ENODATA if there is no such attribute,
 * and -EINVAL if the inode's attributes are damaged.
 */
int extended_read(const struct inode *inode, struct extended_value *value);

/* Replaces a value by another of the same size. The caller stores the inode. */
int extended_rewrite(struct inode *inode, const struct extended_value *value);

/* Gives a new inode its attributes, which come in the order of their names. */
int extended_create(struct inode *inode, const struct extended_value *values, unsigned count);

#endif

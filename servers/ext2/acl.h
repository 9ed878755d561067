/*
 * POSIX access control lists. Three entries of an access ACL are the mode's permission bits: the
 * owner's, the mask (or the group's, without one) and others'. A damaged ACL gives -EIO.
 */
#ifndef SERVERS_EXT2_ACL_H
#define SERVERS_EXT2_ACL_H

#include "servers/ext2/extended.h"

/* FS_ACCESS_ACL and FS_DEFAULT_ACL, for an inode that has extended attributes. */
uint32_t acl_properties(const struct inode *inode);

/* FS_CHECK_ACL. */
int acl_check(const struct fs_asker *asker, struct buffer groups);

/* Comes before a change of the inode's mode. The caller stores the inode. */
int acl_follow_mode(struct inode *inode, uint32_t mode);

/* Gives a new inode its directory's default ACL, and narrows the two to what both allow. */
int acl_inherit(struct inode *inode, const struct inode *directory);

#endif

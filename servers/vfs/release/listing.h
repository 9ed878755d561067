/* Listing a directory in which the release has files. */
#ifndef SERVERS_VFS_RELEASE_LISTING_H
#define SERVERS_VFS_RELEASE_LISTING_H

#include "servers/vfs/names/mount.h"

/* As node_read_directory. */
int64_t listing_read(struct node directory, uint64_t *position, struct buffer entries);

#endif

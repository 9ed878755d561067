/* A file of the release goes to the disk before it is changed. Any other node is left alone. */
#ifndef SERVERS_VFS_RELEASE_COPY_H
#define SERVERS_VFS_RELEASE_COPY_H

#include "servers/vfs/names/node.h"

#define WHOLE_FILE UINT64_MAX

/* Gives its name to a copy of its first `size` bytes, which is the user's, and sets `node` to that.
 * Its open files, locks and mappings go with it.
 */
int copy_to_disk(struct node *node, uint64_t size);

/* The same; but for a change of only its owner or mode, `node` becomes its stand-in. */
int copy_for_change(struct node *node, struct fs_change *change);

#endif

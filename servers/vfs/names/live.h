/*
 * A share is *live*: the host changes it too. So its names are never cached, its attributes are
 * believed for one run of a handler, and hostfs is told which of its files are in use. These
 * functions do nothing about a file elsewhere, unless they say otherwise.
 */
#ifndef SERVERS_VFS_NAMES_LIVE_H
#define SERVERS_VFS_NAMES_LIVE_H

#include "access.h"
#include "node.h"
#include "vnode.h"

/* How often to look a path up, if the host keeps replacing the file before it can be opened. */
#define LIVE_ATTEMPTS 8

/* Only for a directory of a share. */
int live_lookup(struct node directory, const struct name *name, struct node *found);

/* When hostfs has named a file, before anything else is done with the inode. */
void live_note_found(uint32_t mount, const struct fs_attributes *attributes);

/* For a new vnode, and then for each use of it. `flags` are those of open. */
void live_hold(struct node node);
int live_open(struct node node, const struct credentials *who, uint32_t flags);

/*
 * After -ESTALE from that, the file that has taken the name may be open already. The next attempt
 * finds it under `entry`, however often the host replaces it again. That ends with the handler.
 */
void live_name_successor(const struct entry *entry);
void live_forget_successor(void);

/* Whether the host could change the file again without giving it another change time. */
bool live_is_unsettled(uint32_t mount, const struct fs_attributes *attributes);

#endif

/*
 * The host may change a share's file while it is mapped. Whenever a call learns of that from the
 * file's attributes, the pages in memory are read again before the call returns.
 */
#ifndef SERVERS_VFS_MAPPINGS_OUTDATED_H
#define SERVERS_VFS_MAPPINGS_OUTDATED_H

#include "interfaces/protocols/filesystem.h"
#include "servers/vfs/names/mount.h"

/* For attributes that were asked for, and for those that a change of our own has left. */
void outdated_check(struct node node, const struct fs_attributes *attributes);
void outdated_note_own(struct node node, const struct fs_attributes *attributes);

/* Asks for the attributes, if the file is a share's. */
void outdated_ask(struct node node);

/* After a handler, when nothing holds on to a cluster. */
void outdated_refresh(void);

/* Before a mapped file is freed. */
struct mapped_file;
void outdated_forget(struct mapped_file *file);

#endif

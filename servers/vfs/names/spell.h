/* From a directory to its path. */
#ifndef SERVERS_VFS_NAMES_SPELL_H
#define SERVERS_VFS_NAMES_SPELL_H

#include "mount.h"

struct caller;

/* Writes it to `room`, with a NUL. Returns what the handler should, which may be REPLY_LATER. */
int64_t spell_directory(struct caller *caller, struct node directory, struct buffer room);

#endif

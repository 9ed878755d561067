/*
 * Gives programs the pages of their mapped files. No copy waits for a page, so vfs supplies those
 * of a buffer before it uses the buffer or lends it on. They stay until the handler ends.
 *
 * These return zero or -ENOMEM. A page that can't be had for another reason makes the copy fail.
 */
#ifndef SERVERS_VFS_MAPPINGS_SUPPLY_H
#define SERVERS_VFS_MAPPINGS_SUPPLY_H

#include "servers/vfs/process.h"

/* `bytes` is part of the first buffer of the caller's request. */
int supply_buffer(const struct caller *caller, struct buffer bytes);

/* For a stream, which may move little of it: if it lies in a file, shortens `bytes` first. */
int supply_stream_buffer(const struct caller *caller, struct buffer *bytes);

/* As much of each buffer as any request but a transfer uses. */
int supply_arguments(const struct caller *caller, const struct message *message);

#endif

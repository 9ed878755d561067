/*
 * Requests that find their file system busy with long work. Most are put off, and run again when it
 * notifies us. For the rest, such as pm's, vfs has the work done at once, a slice a call.
 */
#ifndef SERVERS_VFS_NAMES_BUSY_H
#define SERVERS_VFS_NAMES_BUSY_H

#include "servers/vfs/request.h"

/* As mount_call, but never returns FS_BUSY. */
int64_t busy_insist(uint32_t mount, struct message *message);

/* From here on, the handler in hand returns any FS_BUSY that it gets, and is safe to repeat. */
void busy_allow(void);

/* Returns FS_BUSY only after busy_allow. */
int64_t busy_try(uint32_t mount, struct message *message);

/* After each handler: has the caller wait if the result is FS_BUSY. No signal ends that wait. */
int64_t busy_conclude(struct caller *caller, int64_t result);

void busy_notified(void);

/*
 * After a notification the waiters try again one at a time, until one is refused and goes to the
 * back. So a slice of the file system's costs one futile request, however many wait.
 */
void busy_wake_next(void);

#endif

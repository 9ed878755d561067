/*
 * Requests that find their file system busy with long work. Most are put off, and run again when it
 * notifies us. For the rest, such as pm's, vfs has the work done at once, a slice a call.
 */
#ifndef SERVERS_VFS_NAMES_BUSY_H
#define SERVERS_VFS_NAMES_BUSY_H

#include "servers/vfs/request.h"

/* As mount_call, but never returns FS_BUSY. */
int64_t busy_insist(uint32_t mount, struct message *message);

/* Returns FS_BUSY if the request in hand can be put off. Its handler must then return that. */
int64_t busy_try(uint32_t mount, struct message *message);

/* Runs the handler, and has its caller wait if the result is FS_BUSY. No signal ends that wait. */
int64_t busy_run(request_handler *handler, const struct request *request);

void busy_notified(void);

/*
 * After a notification the waiters try again one at a time, until one is refused and goes to the
 * back. So a slice of the file system's costs one futile request, however many wait.
 */
void busy_wake_next(void);

#endif

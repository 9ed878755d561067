/* Network sockets as files. net has their state, and vfs their descriptors and waiting callers. */
#ifndef SERVERS_VFS_STREAMS_SOCKET_H
#define SERVERS_VFS_STREAMS_SOCKET_H

#include "servers/vfs/files/file.h"
#include "socket_request.h"

/* Takes a program's request on to net. NET_OPEN needs no `file`. */
int64_t socket_relay(const struct file *file, enum net_request_type type, struct net_call call,
                     const struct socket_request *request);

/* Wakes those who wait for a socket that has changed. */
void socket_notified(void);

/* How many times net has reported changes. */
uint64_t socket_news(void);

/* Whether it is a socket, and none of the later reports may have been about it. */
bool socket_is_quiet_since(const struct file *file, uint64_t news);

/*
 * SO_LINGER. The first call comes before a descriptor of `file` is closed, and the second after
 * that and at each later run of the handler. It returns `result`, or REPLY_LATER.
 */
void socket_hold_for_linger(struct caller *caller, struct file *file);
int64_t socket_linger(struct caller *caller, uint32_t result);

/* Its descriptor is gone, so a signal ends the wait with success: with `wait.written`. */
bool socket_is_lingering(const struct caller *caller);

/* Before a power-off: whether bytes are still on their way out. If so, the caller will be woken. */
bool socket_is_draining(struct caller *caller);

#endif

/* Sockets as files. net has their state, and vfs their descriptors and waiting callers. */
#ifndef SERVERS_VFS_SOCKET_H
#define SERVERS_VFS_SOCKET_H

#include "file.h"

/* Wakes those who wait for a socket that has changed. */
void socket_notified(void);

/* How many times net has reported changes. */
uint64_t socket_news(void);

/* Whether it is a socket, and none of the later reports may have been about it. */
bool socket_is_quiet_since(const struct file *file, uint64_t news);

#endif

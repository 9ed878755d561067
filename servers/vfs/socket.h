/* Sockets as files. net has their state, and vfs their descriptors and waiting callers. */
#ifndef SERVERS_VFS_SOCKET_H
#define SERVERS_VFS_SOCKET_H

/* Wakes those who wait for a socket that has changed. */
void socket_notified(void);

#endif

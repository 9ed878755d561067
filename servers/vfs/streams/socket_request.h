/* A program's request about a socket of any family. */
#ifndef SERVERS_VFS_STREAMS_SOCKET_REQUEST_H
#define SERVERS_VFS_STREAMS_SOCKET_REQUEST_H

#include "servers/vfs/request.h"

#include <fcntl.h>

#define SOCKET_OPEN_FLAGS ((uint32_t)(O_CLOEXEC | O_NONBLOCK))

/* A VFS_SOCKET, with its second buffer divided. The numbers are those of its struct net_call. */
struct socket_request {
    struct caller *caller;
    uint32_t flags;
    int32_t level;
    int32_t value;
    struct buffer bytes;
    struct buffer address;
    struct buffer control;
    struct vfs_socket_outcome *outcome;
};

#endif

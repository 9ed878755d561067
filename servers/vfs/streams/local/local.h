/* Local sockets (AF_UNIX), as the rest of vfs sees them. Errors are those that Linux gives. */
#ifndef SERVERS_VFS_STREAMS_LOCAL_LOCAL_H
#define SERVERS_VFS_STREAMS_LOCAL_LOCAL_H

#include "servers/vfs/files/file.h"
#include "servers/vfs/streams/socket_request.h"

/* NET_OPEN. Returns a descriptor. */
int64_t local_open(const struct socket_request *request);

/* Any other request of net's protocol. */
int64_t local_serve(struct local_socket *socket, enum net_request_type type,
                    const struct socket_request *request);

/* Drops a reference, such as that of a caller who has waited for room in the socket. */
void local_release(struct local_socket *socket);

#endif

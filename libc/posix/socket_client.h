/* What the socket calls share. Each function returns what POSIX does: -1 with errno on failure. */
#ifndef POSIX_SOCKET_CLIENT_H
#define POSIX_SOCKET_CLIENT_H

#include "vfs_client.h"

#include <stdbool.h>
#include <sys/socket.h>

#define LONGEST_ADDRESS ((socklen_t)sizeof(struct sockaddr_storage))

struct socket_call {
    struct vfs_socket arguments;
    struct buffer bytes;
    struct vfs_socket_outcome outcome;
};

static inline struct socket_call socket_call(int descriptor, enum net_request_type request,
                                             struct net_call call)
{
    return (struct socket_call){
        .arguments = {.descriptor = descriptor, .request = request, .call = call}};
}

/* Raises the SIGPIPE that the outcome asks for. */
int64_t __socket_call(struct socket_call *call, struct buffer address);

/* For a request that takes an address, which only the server looks into. */
int64_t __socket_call_to(struct socket_call *call, const struct sockaddr *address, socklen_t size);

/* For one that gives an address. `address` may be NULL. */
int64_t __socket_call_from(struct socket_call *call, struct sockaddr *address, socklen_t *size);

#endif

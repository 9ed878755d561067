/* What the socket calls share. Each function returns what POSIX does: -1 with errno on failure. */
#ifndef POSIX_SOCKET_CLIENT_H
#define POSIX_SOCKET_CLIENT_H

#include "vfs_client.h"

#include <stdbool.h>
#include <sys/socket.h>

/* `call` has the arguments, and gets the reply. */
int64_t __socket_call(int descriptor, enum net_request_type request, struct net_call *call,
                      struct buffer bytes, struct buffer address);

/* For a request that takes an address, which only the server looks into. */
int64_t __socket_call_to(int descriptor, enum net_request_type request, struct net_call *call,
                         struct buffer bytes, const struct sockaddr *address, socklen_t size);

/* For one that gives an address. `address` may be NULL. */
int64_t __socket_call_from(int descriptor, enum net_request_type request, struct net_call *call,
                           struct buffer bytes, struct sockaddr *address, socklen_t *size);

#endif

/* What the socket calls share. Each function returns what POSIX does: -1 with errno on failure. */
#ifndef POSIX_SOCKET_CLIENT_H
#define POSIX_SOCKET_CLIENT_H

#include "vfs_client.h"

#include <stdbool.h>
#include <sys/socket.h>

/* `call` has the arguments, and gets the reply. */
int64_t __socket_call(int descriptor, enum net_request_type request, struct net_call *call,
                      struct buffer bytes);

int __socket_take_address(const struct sockaddr *address, socklen_t size,
                          struct net_address *taken);

/* Check before the call, and give after it. `address` may be NULL. */
int __socket_check_room(struct sockaddr *address, socklen_t *size);
void __socket_give_address(struct net_address given, struct sockaddr *address, socklen_t *size);

#endif

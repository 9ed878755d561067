/* Making, naming and connecting sockets, and their options. vfs takes each request on to net. */
#include "socket_client.h"

#include "interruptible.h"
#include "probe.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>

#define OPEN_FLAGS      (SOCK_NONBLOCK | SOCK_CLOEXEC)
#define LONGEST_ADDRESS ((socklen_t)sizeof(struct sockaddr_storage))

_Static_assert(SOCK_NONBLOCK == O_NONBLOCK && SOCK_CLOEXEC == O_CLOEXEC, "vfs takes O_ flags");

int64_t __socket_call(int descriptor, enum net_request_type request, struct net_call *call,
                      struct buffer bytes, struct buffer address)
{
    union vfs_socket_call relayed = vfs_socket_call(
        (struct vfs_socket){.descriptor = descriptor, .request = request, .call = *call}, bytes,
        address);
    bool waits = request == NET_ACCEPT || request == NET_CONNECT || request == NET_SEND ||
                 request == NET_RECEIVE;
    int64_t result = (waits ? __call_restartable : ipc_call)(ENDPOINT_VFS, &relayed.message);
    *call = relayed.reply;
    return __vfs_result(result);
}

int64_t __socket_call_to(int descriptor, enum net_request_type request, struct net_call *call,
                         struct buffer bytes, const struct sockaddr *address, socklen_t size)
{
    if (size > LONGEST_ADDRESS) {
        return __vfs_result(-EINVAL);
    }
    return __socket_call(descriptor, request, call, bytes,
                         size > 0 ? buffer_in(address, size) : NO_BUFFER);
}

int64_t __socket_call_from(int descriptor, enum net_request_type request, struct net_call *call,
                           struct buffer bytes, struct sockaddr *address, socklen_t *size)
{
    if (!address) {
        return __socket_call(descriptor, request, call, bytes, NO_BUFFER);
    }
    if (!CAN_WRITE(size)) {
        return __vfs_result(-EFAULT);
    }
    if (*size > INT_MAX) {
        return __vfs_result(-EINVAL);
    }
    socklen_t room = *size < LONGEST_ADDRESS ? *size : LONGEST_ADDRESS;
    int64_t result = __socket_call(descriptor, request, call, bytes, buffer_out(address, room));
    if (result >= 0) {
        *size = call->address_size;
    }
    return result;
}

static int call_plainly(int descriptor, enum net_request_type request, struct net_call call)
{
    return (int)__socket_call(descriptor, request, &call, NO_BUFFER, NO_BUFFER);
}

static int call_with_address(int descriptor, enum net_request_type request,
                             const struct sockaddr *address, socklen_t size)
{
    struct net_call call = {.flags = 0};
    return (int)__socket_call_to(descriptor, request, &call, NO_BUFFER, address, size);
}

static int call_for_address(int descriptor, enum net_request_type request, int flags,
                            struct sockaddr *address, socklen_t *size)
{
    struct net_call call = {.flags = (uint32_t)flags};
    return (int)__socket_call_from(descriptor, request, &call, NO_BUFFER, address, size);
}

int socket(int family, int type, int protocol)
{
    return call_plainly(-1, NET_OPEN,
                        (struct net_call){.family = family,
                                          .flags = (uint32_t)type & OPEN_FLAGS,
                                          .value = type & ~OPEN_FLAGS,
                                          .level = protocol});
}

int bind(int descriptor, const struct sockaddr *address, socklen_t size)
{
    return call_with_address(descriptor, NET_BIND, address, size);
}

int connect(int descriptor, const struct sockaddr *address, socklen_t size)
{
    return call_with_address(descriptor, NET_CONNECT, address, size);
}

int listen(int descriptor, int backlog)
{
    return call_plainly(descriptor, NET_LISTEN, (struct net_call){.value = backlog});
}

int shutdown(int descriptor, int how)
{
    return call_plainly(descriptor, NET_SHUTDOWN, (struct net_call){.value = how});
}

int accept4(int descriptor, struct sockaddr *restrict address, socklen_t *restrict size, int flags)
{
    return call_for_address(descriptor, NET_ACCEPT, flags, address, size);
}

int accept(int descriptor, struct sockaddr *restrict address, socklen_t *restrict size)
{
    return accept4(descriptor, address, size, 0);
}

int getsockname(int descriptor, struct sockaddr *restrict address, socklen_t *restrict size)
{
    return address ? call_for_address(descriptor, NET_OWN_NAME, 0, address, size)
                   : (int)__vfs_result(-EFAULT);
}

int getpeername(int descriptor, struct sockaddr *restrict address, socklen_t *restrict size)
{
    return address ? call_for_address(descriptor, NET_PEER_NAME, 0, address, size)
                   : (int)__vfs_result(-EFAULT);
}

int setsockopt(int descriptor, int level, int name, const void *value, socklen_t size)
{
    struct net_call call = {.level = level, .value = name};
    return (int)__socket_call(descriptor, NET_SET_OPTION, &call, buffer_in(value, size), NO_BUFFER);
}

int getsockopt(int descriptor, int level, int name, void *restrict value, socklen_t *restrict size)
{
    if (!CAN_WRITE(size)) {
        return (int)__vfs_result(-EFAULT);
    }
    struct net_call call = {.level = level, .value = name};
    int64_t written =
        __socket_call(descriptor, NET_GET_OPTION, &call, buffer_out(value, *size), NO_BUFFER);
    if (written < 0) {
        return -1;
    }
    *size = (socklen_t)written;
    return 0;
}

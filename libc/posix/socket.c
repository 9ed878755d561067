/* Making, naming and connecting sockets, and their options. vfs takes each request on to net. */
#include "socket_client.h"

#include "interruptible.h"
#include "probe.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <string.h>

#define OPEN_FLAGS (SOCK_NONBLOCK | SOCK_CLOEXEC)

_Static_assert(SOCK_NONBLOCK == O_NONBLOCK && SOCK_CLOEXEC == O_CLOEXEC, "vfs takes O_ flags");

int __socket_take_address(const struct sockaddr *address, socklen_t size, struct net_address *taken)
{
    if (!__can_read(address,
                    size < sizeof(struct sockaddr_in) ? size : sizeof(struct sockaddr_in))) {
        return (int)__vfs_result(-EFAULT);
    }
    bool is_none = size >= sizeof address->sa_family && address->sa_family == AF_UNSPEC;
    if (size < sizeof(struct sockaddr_in) && !is_none) {
        return (int)__vfs_result(-EINVAL);
    }
    *taken = (struct net_address){.family = AF_UNSPEC};
    if (!is_none) {
        memcpy(taken, address, sizeof *taken);
    }
    return 0;
}

int __socket_check_room(struct sockaddr *address, socklen_t *size)
{
    const socklen_t most = sizeof(struct sockaddr_in);
    bool has_room =
        !address || (CAN_WRITE(size) && __can_write(address, *size < most ? *size : most));
    return has_room ? 0 : (int)__vfs_result(-EFAULT);
}

void __socket_give_address(struct net_address given, struct sockaddr *address, socklen_t *size)
{
    const struct sockaddr_in whole = {
        .sin_family = given.family, .sin_port = given.port, .sin_addr = {given.host}};
    socklen_t whole_size = given.family == AF_UNSPEC ? 0 : sizeof whole;
    if (address) {
        memcpy(address, &whole, *size < whole_size ? *size : whole_size);
        *size = whole_size;
    }
}

int64_t __socket_call(int descriptor, enum net_request_type request, struct net_call *call,
                      struct buffer bytes)
{
    union vfs_socket_call relayed = vfs_socket_call(
        (struct vfs_socket){.descriptor = descriptor, .request = request, .call = *call}, bytes);
    bool waits = request == NET_ACCEPT || request == NET_CONNECT || request == NET_SEND ||
                 request == NET_RECEIVE;
    int64_t result = (waits ? __call_restartable : ipc_call)(ENDPOINT_VFS, &relayed.message);
    *call = relayed.reply;
    return __vfs_result(result);
}

static int call_plainly(int descriptor, enum net_request_type request, struct net_call call)
{
    return (int)__socket_call(descriptor, request, &call, NO_BUFFER);
}

static int call_with_address(int descriptor, enum net_request_type request,
                             const struct sockaddr *address, socklen_t size)
{
    struct net_call call = {.flags = 0};
    if (__socket_take_address(address, size, &call.address)) {
        return -1;
    }
    return call_plainly(descriptor, request, call);
}

static int call_for_address(int descriptor, enum net_request_type request, int flags,
                            struct sockaddr *address, socklen_t *size)
{
    struct net_call call = {.flags = (uint32_t)flags};
    if (__socket_check_room(address, size)) {
        return -1;
    }
    int result = (int)__socket_call(descriptor, request, &call, NO_BUFFER);
    if (result >= 0) {
        __socket_give_address(call.address, address, size);
    }
    return result;
}

int socket(int family, int type, int protocol)
{
    if (family != AF_INET) {
        return (int)__vfs_result(-EAFNOSUPPORT);
    }
    return call_plainly(-1, NET_OPEN,
                        (struct net_call){.flags = (uint32_t)type & OPEN_FLAGS,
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
    return (int)__socket_call(descriptor, NET_SET_OPTION, &call, buffer_in(value, size));
}

int getsockopt(int descriptor, int level, int name, void *restrict value, socklen_t *restrict size)
{
    if (!CAN_WRITE(size)) {
        return (int)__vfs_result(-EFAULT);
    }
    struct net_call call = {.level = level, .value = name};
    int64_t written = __socket_call(descriptor, NET_GET_OPTION, &call, buffer_out(value, *size));
    if (written < 0) {
        return -1;
    }
    *size = (socklen_t)written;
    return 0;
}

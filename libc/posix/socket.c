/* Making, naming and connecting sockets, and their options. */
#include "socket_client.h"

#include "interruptible.h"
#include "probe.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>

#define OPEN_FLAGS (SOCK_NONBLOCK | SOCK_CLOEXEC)

_Static_assert(SOCK_NONBLOCK == O_NONBLOCK && SOCK_CLOEXEC == O_CLOEXEC, "vfs takes O_ flags");

int64_t __socket_call(struct socket_call *call, struct buffer address)
{
    union vfs_socket_call sent = vfs_socket_call(call->arguments, call->bytes, address);
    uint32_t request = call->arguments.request;
    bool waits = request == NET_ACCEPT || request == NET_CONNECT || request == NET_SEND ||
                 request == NET_RECEIVE;
    int64_t result = (waits ? __call_restartable : ipc_call)(ENDPOINT_VFS, &sent.message);
    call->outcome = sent.reply;
    if (result == -EPIPE) {
        __vfs_raise_after_write((struct vfs_written){.signal = sent.reply.signal});
    }
    return __vfs_result(result);
}

int64_t __socket_call_to(struct socket_call *call, const struct sockaddr *address, socklen_t size)
{
    if (size > LONGEST_ADDRESS) {
        return __vfs_result(-EINVAL);
    }
    return __socket_call(call, size > 0 ? buffer_in(address, size) : NO_BUFFER);
}

int64_t __socket_call_from(struct socket_call *call, struct sockaddr *address, socklen_t *size)
{
    if (!address) {
        return __socket_call(call, NO_BUFFER);
    }
    if (!CAN_WRITE(size)) {
        return __vfs_result(-EFAULT);
    }
    if (*size > INT_MAX) {
        return __vfs_result(-EINVAL);
    }
    socklen_t room = *size < LONGEST_ADDRESS ? *size : LONGEST_ADDRESS;
    int64_t result = __socket_call(call, buffer_out(address, room));
    if (result >= 0) {
        *size = call->outcome.address_size;
    }
    return result;
}

static int call_plainly(int descriptor, enum net_request_type request, struct net_call arguments)
{
    struct socket_call call = socket_call(descriptor, request, arguments);
    return (int)__socket_call(&call, NO_BUFFER);
}

static int call_with_address(int descriptor, enum net_request_type request,
                             const struct sockaddr *address, socklen_t size)
{
    struct socket_call call = socket_call(descriptor, request, (struct net_call){.flags = 0});
    return (int)__socket_call_to(&call, address, size);
}

static int call_for_address(int descriptor, enum net_request_type request, int flags,
                            struct sockaddr *address, socklen_t *size)
{
    struct socket_call call =
        socket_call(descriptor, request, (struct net_call){.flags = (uint32_t)flags});
    return (int)__socket_call_from(&call, address, size);
}

static int call_about_option(int descriptor, enum net_request_type request, int level, int name,
                             struct buffer value)
{
    struct socket_call call =
        socket_call(descriptor, request, (struct net_call){.level = level, .value = name});
    call.bytes = value;
    return (int)__socket_call(&call, NO_BUFFER);
}

int socket(int family, int type, int protocol)
{
    return call_plainly(-1, NET_OPEN,
                        (struct net_call){.family = family,
                                          .flags = (uint32_t)type & OPEN_FLAGS,
                                          .value = type & ~OPEN_FLAGS,
                                          .level = protocol});
}

int socketpair(int family, int type, int protocol, int ends[2])
{
    if (!__can_write(ends, 2 * sizeof *ends)) {
        return (int)__vfs_result(-EFAULT);
    }
    union vfs_socket_pair_call call =
        vfs_socket_pair_call((struct vfs_socket_pair){.family = family,
                                                      .type = type & ~OPEN_FLAGS,
                                                      .protocol = protocol,
                                                      .flags = (uint32_t)type & OPEN_FLAGS});
    if (__vfs_result(ipc_call(ENDPOINT_VFS, &call.message))) {
        return -1;
    }
    ends[0] = call.reply.reader;
    ends[1] = call.reply.writer;
    return 0;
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
    return call_about_option(descriptor, NET_SET_OPTION, level, name, buffer_in(value, size));
}

int getsockopt(int descriptor, int level, int name, void *restrict value, socklen_t *restrict size)
{
    if (!CAN_WRITE(size)) {
        return (int)__vfs_result(-EFAULT);
    }
    int written =
        call_about_option(descriptor, NET_GET_OPTION, level, name, buffer_out(value, *size));
    if (written < 0) {
        return -1;
    }
    *size = (socklen_t)written;
    return 0;
}

/* No socket has urgent data, so none is ever at its mark. */
int sockatmark(int descriptor)
{
    int type = 0;
    if (getsockopt(descriptor, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) != 0) {
        return (int)__vfs_result(errno == ENOTSOCK ? -ENOTTY : -errno);
    }
    return 0;
}

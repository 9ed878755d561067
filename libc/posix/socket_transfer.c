/* Sending and receiving. A message's pieces go through one buffer, so a datagram stays whole. */
#include "pieces.h"
#include "probe.h"
#include "socket_client.h"

#include <errno.h>
#include <signal.h>

ssize_t sendto(int descriptor, const void *bytes, size_t size, int flags,
               const struct sockaddr *address, socklen_t address_size)
{
    struct net_call call = {.flags = (uint32_t)flags};
    ssize_t sent =
        __socket_call_to(descriptor, NET_SEND, &call, buffer_in(bytes, vfs_limit_size(size)),
                         address, address ? address_size : 0);
    if (sent < 0 && errno == EPIPE && call.value == SOCK_STREAM && !(flags & MSG_NOSIGNAL)) {
        (void)raise(SIGPIPE);
        errno = EPIPE;
    }
    return sent;
}

ssize_t send(int descriptor, const void *bytes, size_t size, int flags)
{
    return sendto(descriptor, bytes, size, flags, NULL, 0);
}

/*
 * Returns how many bytes were stored. `whole` gets the result that MSG_TRUNC asks for; with that
 * flag, a stream stores none.
 */
static ssize_t receive(int descriptor, struct buffer bytes, int flags, struct sockaddr *address,
                       socklen_t *address_size, ssize_t *whole)
{
    struct net_call call = {.flags = (uint32_t)flags};
    *whole = -1;
    ssize_t stored =
        __socket_call_from(descriptor, NET_RECEIVE, &call, bytes, address, address_size);
    if (stored >= 0) {
        *whole = call.value > stored ? call.value : stored;
    }
    bool has_skipped = stored > 0 && (flags & MSG_TRUNC) && call.address_size == 0;
    return has_skipped ? 0 : stored;
}

ssize_t recvfrom(int descriptor, void *restrict bytes, size_t size, int flags,
                 struct sockaddr *restrict address, socklen_t *restrict address_size)
{
    ssize_t whole = 0;
    ssize_t stored = receive(descriptor, buffer_out(bytes, vfs_limit_size(size)), flags, address,
                             address_size, &whole);
    return flags & MSG_TRUNC ? whole : stored;
}

ssize_t recv(int descriptor, void *bytes, size_t size, int flags)
{
    return recvfrom(descriptor, bytes, size, flags, NULL, NULL);
}

static int stage(struct staging *staging, const struct msghdr *message, enum direction direction)
{
    if (message->msg_iovlen < 0 || message->msg_iovlen > IOV_MAX) {
        return -EMSGSIZE;
    }
    return __pieces_stage(staging, message->msg_iov, message->msg_iovlen, direction, NULL);
}

ssize_t sendmsg(int descriptor, const struct msghdr *message, int flags)
{
    if (!CAN_READ(message)) {
        return __vfs_result(-EFAULT);
    }
    struct staging staging;
    int error = message->msg_controllen > 0 ? -EINVAL : stage(&staging, message, GATHERING);
    if (error) {
        return __vfs_result(error);
    }
    const struct sockaddr *address = message->msg_namelen > 0 ? message->msg_name : NULL;
    error = __pieces_gather(&staging);
    ssize_t sent = error ? __vfs_result(error)
                         : sendto(descriptor, staging.bytes, staging.size, flags, address,
                                  message->msg_namelen);
    __pieces_unstage(&staging);
    return sent;
}

ssize_t recvmsg(int descriptor, struct msghdr *message, int flags)
{
    struct staging staging;
    int error = CAN_WRITE(message) ? stage(&staging, message, SCATTERING) : -EFAULT;
    if (error) {
        return __vfs_result(error);
    }
    /* No bytes are taken that can't be stored, except that MSG_TRUNC may be meant to skip them. */
    size_t room = __pieces_room(&staging, flags & MSG_WAITALL ? staging.size : STREAM_BYTES);
    size_t size = flags & MSG_TRUNC ? staging.size : room;
    bool is_refused = size == 0 && staging.size > 0;
    ssize_t whole = 0;
    ssize_t stored = 0;
    if (!is_refused) {
        stored = receive(descriptor, buffer_out(staging.bytes, size), flags, message->msg_name,
                         &message->msg_namelen, &whole);
        is_refused = room < staging.size && stored > 0 && whole > (ssize_t)room;
    }
    __pieces_scatter(&staging, is_refused ? 0 : stored);
    __pieces_unstage(&staging);
    if (is_refused) {
        return __vfs_result(-EFAULT);
    }
    message->msg_controllen = 0;
    message->msg_flags = whole > (ssize_t)staging.size ? MSG_TRUNC : 0;
    return flags & MSG_TRUNC ? whole : stored;
}

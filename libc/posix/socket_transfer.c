/* Sending and receiving. A message's pieces go through one buffer, so a datagram stays whole. */
#include "socket_client.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

ssize_t sendto(int descriptor, const void *bytes, size_t size, int flags,
               const struct sockaddr *address, socklen_t address_size)
{
    struct net_call call = {.flags = (uint32_t)flags};
    if (address && __socket_take_address(address, address_size, &call.address)) {
        return -1;
    }
    ssize_t sent =
        __socket_call(descriptor, NET_SEND, &call, buffer_in(bytes, vfs_limit_size(size)));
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
    if (__socket_check_room(address, address_size)) {
        return -1;
    }
    ssize_t stored = __socket_call(descriptor, NET_RECEIVE, &call, bytes);
    if (stored >= 0) {
        __socket_give_address(call.address, address, address_size);
        *whole = call.value > stored ? call.value : stored;
    }
    bool has_skipped = stored > 0 && (flags & MSG_TRUNC) && call.address.family == AF_UNSPEC;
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

/* Returns memory for all of the message's pieces, or NULL with errno set. */
static char *allocate_for(const struct msghdr *message, size_t *size)
{
    if (message->msg_iovlen < 0 || message->msg_iovlen > IOV_MAX) {
        errno = EMSGSIZE;
        return NULL;
    }
    *size = 0;
    for (int i = 0; i < message->msg_iovlen; i++) {
        if (message->msg_iov[i].iov_len > VFS_TRANSFER_LIMIT - *size) {
            errno = EINVAL;
            return NULL;
        }
        *size += message->msg_iov[i].iov_len;
    }
    return malloc(*size > 0 ? *size : 1);
}

static void free_keeping_errno(void *memory)
{
    int saved = errno;
    free(memory);
    errno = saved;
}

ssize_t sendmsg(int descriptor, const struct msghdr *message, int flags)
{
    if (message->msg_controllen > 0) {
        return __vfs_result(-EINVAL);
    }
    size_t size = 0;
    char *bytes = allocate_for(message, &size);
    if (!bytes) {
        return -1;
    }
    char *end = bytes;
    for (int i = 0; i < message->msg_iovlen; i++) {
        end = mempcpy(end, message->msg_iov[i].iov_base, message->msg_iov[i].iov_len);
    }
    const struct sockaddr *address = message->msg_namelen > 0 ? message->msg_name : NULL;
    ssize_t sent = sendto(descriptor, bytes, size, flags, address, message->msg_namelen);
    free_keeping_errno(bytes);
    return sent;
}

ssize_t recvmsg(int descriptor, struct msghdr *message, int flags)
{
    size_t size = 0;
    char *bytes = allocate_for(message, &size);
    if (!bytes) {
        return -1;
    }
    ssize_t whole = 0;
    ssize_t stored = receive(descriptor, buffer_out(bytes, size), flags, message->msg_name,
                             &message->msg_namelen, &whole);
    const struct iovec *piece = message->msg_iov;
    for (size_t done = 0; (ssize_t)done < stored; piece++) {
        size_t left = (size_t)stored - done;
        size_t share = piece->iov_len < left ? piece->iov_len : left;
        memcpy(piece->iov_base, bytes + done, share);
        done += share;
    }
    free_keeping_errno(bytes);
    message->msg_controllen = 0;
    message->msg_flags = whole > (ssize_t)size ? MSG_TRUNC : 0;
    return flags & MSG_TRUNC ? whole : stored;
}

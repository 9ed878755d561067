/* Sending. A datagram or a packet is one letter, and a stream's bytes are cut into several. */
#include "ancillary.h"
#include "servers/vfs/mappings/supply.h"
#include "servers/vfs/quota.h"

#include <errno.h>
#include <riffle/users.h>
#include <signal.h>
#include <sys/param.h>

#define STREAM_LETTER_BYTES 0x10000U
#define DATAGRAM_MARGIN     32 /* by which, on Linux, the longest falls short of SO_SNDBUF */

/* Root has no quota, so a user who reads nothing of what root sends has to pay for it. */
static void choose_payer(const struct local_socket *target)
{
    if (quota_payer == ROOT_USER) {
        quota_payer = target->file->payer;
    }
}

/* `name` and the files are left out if it is NULL, and if there are none. */
static int post(struct local_socket *target, const struct caller *caller, struct buffer bytes,
                const struct enclosures *enclosures, const struct local_name *name)
{
    struct letter letter = {.size = bytes.size, .sender = enclosures->sender};
    if (name) {
        letter.name = *name;
    }
    choose_payer(target);
    struct parcel *parcel = NULL;
    int error = supply_buffer(caller, bytes);
    if (!error && enclosures->file_count > 0) {
        error = parcel_create(enclosures->files, enclosures->file_count, &parcel);
    }
    error = error ? error : inbox_add(&target->inbox, &letter, bytes, parcel);
    if (!error) {
        local_note_arrival(target);
    } else if (parcel) {
        parcel_discard(parcel);
    }
    return error;
}

static int64_t send_more(struct local_socket *socket, const struct socket_request *request,
                         struct enclosures *enclosures)
{
    struct caller *caller = request->caller;
    uint32_t *done = &caller->wait.written;
    uint32_t most = MIN(socket->options.send_size / 2, STREAM_LETTER_BYTES);
    if (socket->shutdown & SHUT_SENDING) {
        return -EPIPE;
    }
    while (*done < request->bytes.size) {
        if (local_is_full(socket->peer)) {
            return local_await_room(socket, socket->peer, caller, request->flags);
        }
        uint32_t size = MIN(request->bytes.size - *done, most);
        int error =
            post(socket->peer, caller, buffer_slice(request->bytes, *done, size), enclosures, NULL);
        if (error) {
            return error;
        }
        *done += size;
        enclosures->file_count = 0;
    }
    return 0;
}

/* What was sent is the result, unless that would hide that it ran off the end of a heap object. */
static int64_t send_stream(struct local_socket *socket, const struct socket_request *request,
                           struct enclosures *enclosures)
{
    if (request->address.size > 0) {
        return socket->state == LOCAL_CONNECTED ? -EISCONN : -EOPNOTSUPP;
    }
    if (socket->state != LOCAL_CONNECTED) {
        return -ENOTCONN;
    }
    int64_t result = send_more(socket, request, enclosures);
    uint32_t done = request->caller->wait.written;
    if (result == -EPIPE && done == 0 && !(request->flags & MSG_NOSIGNAL)) {
        request->outcome->signal = SIGPIPE;
    }
    return result == REPLY_LATER || result == -EFAULT || done == 0 ? result : done;
}

static int find_target(struct local_socket *socket, const struct socket_request *request,
                       struct local_socket **target)
{
    bool has_address = socket->type == SOCK_DGRAM && request->address.size > 0;
    if (!has_address && !socket->peer) {
        return -ENOTCONN;
    }
    if (request->bytes.size > socket->options.send_size - DATAGRAM_MARGIN) {
        return -EMSGSIZE;
    }
    if (socket->error || (socket->shutdown & SHUT_SENDING)) {
        return socket->error ? local_take_error(socket) : -EPIPE;
    }
    *target = socket->peer;
    int error = has_address ? local_find(request, SOCK_DGRAM, target) : 0;
    if (error || !local_may_send(socket, *target)) {
        return error ? error : -EPERM;
    }
    if (!(*target)->file) {
        local_change_peer(socket, NULL);
        return -ECONNREFUSED;
    }
    return (*target)->shutdown & SHUT_RECEIVING ? -EPIPE : 0;
}

static int64_t send_whole(struct local_socket *socket, const struct socket_request *request,
                          const struct enclosures *enclosures)
{
    struct local_socket *target = NULL;
    int error = find_target(socket, request, &target);
    error = error ? error : local_bind_if_needed(socket);
    if (error) {
        return error;
    }
    if (local_is_full(target)) {
        return local_await_room(socket, target, request->caller, request->flags);
    }
    error = post(target, request->caller, request->bytes, enclosures, &socket->name);
    return error ? error : (int64_t)request->bytes.size;
}

int64_t local_send(struct local_socket *socket, const struct socket_request *request)
{
    if (request->flags & MSG_OOB) {
        return -EOPNOTSUPP;
    }
    struct wait *wait = &request->caller->wait;
    struct enclosures enclosures;
    if (wait->written > 0) {
        /* The files went with the first bytes, and their descriptors may be closed by now. */
        enclosures.sender = wait->sender;
        enclosures.file_count = 0;
    } else {
        int error = ancillary_take(request, &enclosures);
        if (error) {
            return error;
        }
        wait->sender = enclosures.sender;
    }
    return socket->type == SOCK_STREAM ? send_stream(socket, request, &enclosures)
                                       : send_whole(socket, request, &enclosures);
}

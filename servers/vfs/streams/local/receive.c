/* Receiving. Nothing leaves the inbox until it has been copied, so a bad buffer loses no data. */
#include "ancillary.h"
#include "servers/vfs/mappings/supply.h"

#include <errno.h>
#include <sys/param.h>

/* What one run of a stream's receive came to. */
struct haul {
    bool is_complete; /* the request can take no more */
    const struct parcel *parcel;
};

static int give_bytes(const struct socket_request *request, struct chain_place *place,
                      uint32_t offset, uint32_t size)
{
    struct buffer part = buffer_slice(request->bytes, offset, size);
    int error = supply_buffer(request->caller, part);
    return error ? error : chain_give(place, part);
}

static bool is_same_sender(const struct sender *first, const struct sender *second)
{
    return first->pid == second->pid && first->uid == second->uid && first->gid == second->gid;
}

/*
 * Joins letters. It stops after one that has files, so that they come with the right bytes, and
 * before another sender's if the caller is to be told who sent them.
 */
static int take_letters(struct local_socket *socket, const struct socket_request *request,
                        struct haul *haul)
{
    struct inbox *inbox = &socket->inbox;
    struct wait *wait = &request->caller->wait;
    struct chain_place place = inbox->chain.start;
    for (uint32_t index = 0; index < inbox->letters && !haul->is_complete;) {
        struct letter letter;
        inbox_read_header(&place, &letter);
        if (wait->written > 0 && local_passes_credentials(socket) &&
            !is_same_sender(&letter.sender, &wait->sender)) {
            haul->is_complete = true;
            return 0;
        }
        uint32_t taken = index == 0 ? inbox->taken : 0;
        uint32_t count = MIN(letter.size - taken, request->bytes.size - wait->written);
        chain_skip(&place, taken);
        int error = give_bytes(request, &place, wait->written, count);
        if (error) {
            return error;
        }
        wait->written += count;
        wait->sender = letter.sender;
        haul->parcel = inbox_parcel(inbox, index);
        haul->is_complete = haul->parcel || wait->written == request->bytes.size;
        if (request->flags & MSG_PEEK) {
            index++;
        } else {
            inbox_consume(inbox, &letter, count);
            place = inbox->chain.start;
        }
    }
    return 0;
}

static bool has_enough(const struct local_socket *socket, const struct socket_request *request)
{
    uint32_t done = request->caller->wait.written;
    if (request->flags & MSG_PEEK) {
        return done > 0;
    }
    return !(request->flags & MSG_WAITALL) && done >= socket->options.low_water;
}

/* Returns zero at the stream's end. An error is kept for the next call if this one has bytes. */
static int64_t await_bytes(struct local_socket *socket, const struct socket_request *request)
{
    if (socket->error && request->caller->wait.written == 0) {
        return local_take_error(socket);
    }
    return socket->shutdown & SHUT_RECEIVING
               ? 0
               : local_await_arrival(socket, request->caller, request->flags);
}

static int64_t receive_stream(struct local_socket *socket, const struct socket_request *request)
{
    if (socket->state != LOCAL_CONNECTED) {
        return -EINVAL;
    }
    const struct wait *wait = &request->caller->wait;
    struct haul haul = {.is_complete = false};
    int64_t result = local_give_name(&socket->peer->name, request);
    result = result ? result : take_letters(socket, request, &haul);
    local_note_room(socket);
    if (!result && !haul.is_complete && !has_enough(socket, request)) {
        result = await_bytes(socket, request);
    }
    if (result == REPLY_LATER || (wait->written == 0 && !haul.is_complete)) {
        return result;
    }
    ancillary_give(request, local_passes_credentials(socket) ? &wait->sender : NULL, haul.parcel);
    return wait->written;
}

static int64_t await_letter(struct local_socket *socket, const struct socket_request *request)
{
    bool may_wait = !(socket->file->flags & O_NONBLOCK) && !(request->flags & MSG_DONTWAIT);
    bool is_at_end =
        (socket->shutdown & SHUT_RECEIVING) && (may_wait || socket->type != SOCK_DGRAM);
    return is_at_end ? 0 : local_await_arrival(socket, request->caller, request->flags);
}

static int64_t receive_whole(struct local_socket *socket, const struct socket_request *request)
{
    struct inbox *inbox = &socket->inbox;
    if (socket->type != SOCK_DGRAM && socket->state != LOCAL_CONNECTED) {
        return -ENOTCONN;
    }
    if (socket->error || inbox->letters == 0) {
        return socket->error ? local_take_error(socket) : await_letter(socket, request);
    }
    struct chain_place place = inbox->chain.start;
    struct letter letter;
    inbox_read_header(&place, &letter);
    uint32_t count = MIN(letter.size, request->bytes.size);
    int error = local_give_name(&letter.name, request);
    error = error ? error : give_bytes(request, &place, 0, count);
    if (error) {
        return error;
    }
    ancillary_give(request, local_passes_credentials(socket) ? &letter.sender : NULL,
                   inbox_parcel(inbox, 0));
    request->outcome->whole_size = letter.size;
    if (!(request->flags & MSG_PEEK)) {
        inbox_consume(inbox, &letter, letter.size);
        local_note_room(socket);
    }
    return count;
}

int64_t local_receive(struct local_socket *socket, const struct socket_request *request)
{
    if (request->flags & MSG_OOB) {
        return -EOPNOTSUPP;
    }
    return socket->type == SOCK_STREAM ? receive_stream(socket, request)
                                       : receive_whole(socket, request);
}

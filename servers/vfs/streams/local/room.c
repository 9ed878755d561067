/*
 * When a socket is full, and who waits for what. All who send to one socket meet the same limit, so
 * they can stand in a line: its peer's SO_SNDBUF, or its own SO_RCVBUF if anybody may send to it.
 */
#include "servers/vfs/files/io_signal.h"
#include "socket.h"

#include <errno.h>

/* As on Linux, poll calls a peer's socket writable only when it is mostly empty. */
#define WRITABLE_SHARE 4

static uint32_t limit_of(const struct local_socket *target)
{
    return target->peer ? target->peer->options.send_size : target->options.receive_size;
}

bool local_is_full(const struct local_socket *target)
{
    if (target->state == LOCAL_LISTENING) {
        return target->inbox.shelf.count > target->backlog;
    }
    return inbox_load(&target->inbox) >= limit_of(target);
}

static bool polls_roomy(const struct local_socket *target)
{
    return target->peer ? inbox_load(&target->inbox) <= limit_of(target) / WRITABLE_SHARE
                        : !local_is_full(target);
}

bool local_check_writable(struct local_socket *socket)
{
    if (!socket->peer || polls_roomy(socket->peer)) {
        return true;
    }
    if (!socket->is_held_up) {
        socket->is_held_up = true;
        LIST_INSERT_HEAD(&socket->peer->held_up, socket, in_held_up);
    }
    return false;
}

void local_stop_checking(struct local_socket *socket)
{
    if (socket->is_held_up) {
        socket->is_held_up = false;
        LIST_REMOVE(socket, in_held_up);
        socket->in_held_up.le_next = NULL;
        socket->in_held_up.le_prev = NULL;
    }
}

void local_note_arrival(struct local_socket *socket)
{
    wait_wake(&socket->waiters);
    wait_wake_first(&socket->readers);
}

void local_note_room(struct local_socket *socket)
{
    if (!local_is_full(socket)) {
        wait_wake_first(&socket->writers);
    }
    for (struct local_socket *sender;
         (sender = LIST_FIRST(&socket->held_up)) && polls_roomy(socket);) {
        local_stop_checking(sender);
        wait_wake(&sender->waiters);
    }
}

void local_wake_all(struct local_socket *socket)
{
    wait_wake(&socket->waiters);
    wait_wake(&socket->readers);
    wait_wake(&socket->writers);
    local_note_room(socket);
}

static int64_t await(const struct local_socket *socket, struct caller *caller, uint32_t flags,
                     struct wait_queue *line, uint64_t patience_ns)
{
    if ((socket->file->flags & O_NONBLOCK) || (flags & MSG_DONTWAIT)) {
        return -EAGAIN;
    }
    if (patience_ns != 0) {
        wait_limit(caller, patience_ns);
    }
    return wait_on(caller, line);
}

int64_t local_await_arrival(struct local_socket *socket, struct caller *caller, uint32_t flags)
{
    return await(socket, caller, flags, &socket->readers, socket->options.receive_patience_ns);
}

int64_t local_await_room(struct local_socket *socket, struct local_socket *target,
                         struct caller *caller, uint32_t flags)
{
    io_signal_await_room(socket->file);
    int64_t result =
        await(socket, caller, flags, &target->writers, socket->options.send_patience_ns);
    /* A line must outlast those in it. Only now has the caller left any other that it stood in. */
    if (result == REPLY_LATER) {
        target->references++;
        if (caller->wait.target) {
            local_release(caller->wait.target);
        }
        caller->wait.target = target;
    }
    return result;
}

/*
 * The network server: BSD sockets on lwIP. This file checks each request of vfs and hands it to its
 * socket. What a handler sends leaves before net replies, so on the loopback it has arrived by
 * then.
 */
#include "card.h"
#include "closing.h"
#include "listener.h"
#include "stack.h"

#include <errno.h>
#include <netinet/in.h>

static void start(void)
{
    socket_start();
    stack_start();
    card_start();
}

static int64_t open_socket(const struct request *request)
{
    const struct net_call *arguments = request->arguments;
    const struct socket_kind *kind = arguments->value == SOCK_DGRAM ? &datagram_kind : &stream_kind;
    if (arguments->value != kind->type) {
        return -ESOCKTNOSUPPORT;
    }
    if (arguments->level != 0 && arguments->level != kind->protocol) {
        return -EPROTONOSUPPORT;
    }
    struct socket *socket = NULL;
    int error = socket_create(kind, arguments->user, &socket);
    if (!error) {
        request->reply->socket = socket->handle;
    }
    return error;
}

static int64_t dispatch(enum net_request type, struct socket *socket, const struct request *request)
{
    const struct socket_kind *kind = socket->kind;
    int how = request->arguments->value;
    switch (type) {
    case NET_ACCEPT:
        return kind == &stream_kind ? request_accept(socket, request) : -EOPNOTSUPP;
    case NET_LISTEN:
        return kind == &stream_kind ? request_listen(socket, request) : -EOPNOTSUPP;
    case NET_CONNECT:
        return kind->connect(socket, request);
    case NET_SEND:
        return kind->send(socket, request);
    case NET_RECEIVE:
        return kind->receive(socket, request);
    case NET_POLL:
        return kind->poll(socket, request);
    case NET_AVAILABLE:
        return kind->available(socket, request);
    case NET_SHUTDOWN:
        return how >= SHUT_RD && how <= SHUT_RDWR ? kind->shut_down(socket, request) : -EINVAL;
    case NET_BIND:
        return request_bind(socket, request);
    case NET_OWN_NAME:
        return request_own_name(socket, request);
    case NET_PEER_NAME:
        return request_peer_name(socket, request);
    case NET_SET_OPTION:
        return request_set_option(socket, request);
    case NET_GET_OPTION:
        return request_get_option(socket, request);
    default:
        return -ENOSYS;
    }
}

static int64_t call(const struct message *message, struct payload *reply)
{
    const struct request request = {
        .arguments = PAYLOAD_AS(const struct net_call, &message->payload),
        .reply = PAYLOAD_AS(struct net_call, reply),
        .bytes = message->buffers[0],
    };
    enum net_request type = message->type;
    if (message->sender != ENDPOINT_VFS) {
        return -EPERM;
    }
    if (type == NET_OPEN) {
        return open_socket(&request);
    }
    if (type == NET_CHANGES) {
        *PAYLOAD_AS(struct net_changes, reply) = socket_take_changes();
        return 0;
    }
    if (type == NET_DRAIN) {
        return closing_drain();
    }
    struct socket *socket = socket_find(request.arguments->socket);
    if (!socket) {
        return -ENETRESET;
    }
    if (type == NET_CLOSE) {
        return socket->kind->close(socket, &request);
    }
    int64_t result = dispatch(type, socket, &request);
    if (type == NET_POLL || result == -EAGAIN || result == -EINPROGRESS || result == -EALREADY) {
        bool is_outgoing = type == NET_SEND || type == NET_CONNECT;
        request.reply->patience_ns =
            is_outgoing ? socket->options.send_patience_ns : socket->options.receive_patience_ns;
        socket->is_watched = true;
    }
    return result;
}

static void notify(endpoint_t sender)
{
    if (sender == ENDPOINT_VIRTIO_NET) {
        card_notified();
    }
}

static void timer(void)
{
    stack_tick();
    for (struct socket *socket = socket_next(NULL); socket; socket = socket_next(socket)) {
        if (socket->state == SOCKET_LISTENING) {
            listener_tick(socket);
        } else {
            closing_tick(socket);
        }
    }
    closing_limit_time_wait();
}

static bool tend_a_socket(void)
{
    struct socket *socket = socket_take_due();
    if (socket && socket->state == SOCKET_LISTENING) {
        listener_tend(socket);
    } else if (socket && socket->is_closed) {
        closing_tend(socket);
    }
    return socket != NULL;
}

static void between_messages(void)
{
    stack_run(tend_a_socket);
    card_flush();
    socket_notify_changes();
}

const struct component component = {
    .start = start,
    .call = call,
    .notify = notify,
    .timer = timer,
    .between_messages = between_messages,
};

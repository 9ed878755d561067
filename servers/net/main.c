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

DECLARE_HANDLERS(NET, struct socket *);
DEFINE_DISPATCH(NET, net);

static void start(void)
{
    socket_start();
    stack_start();
    card_start();
}

int64_t serve_net_open(struct socket *, const struct net_call *arguments, struct net_call *reply)
{
    const struct socket_kind *kind = arguments->value == SOCK_DGRAM ? &datagram_kind : &stream_kind;
    if (arguments->family != AF_INET && arguments->family != AF_INET6) {
        return -EAFNOSUPPORT;
    }
    if (arguments->value != kind->type) {
        return -ESOCKTNOSUPPORT;
    }
    if (arguments->level != 0 && arguments->level != kind->protocol) {
        return -EPROTONOSUPPORT;
    }
    struct socket *socket = NULL;
    int error = socket_create(kind, (uint16_t)arguments->family, arguments->user, &socket);
    if (!error) {
        reply->socket = socket->handle;
    }
    return error;
}

int64_t serve_net_changes(struct socket *, struct net_changes *changes)
{
    *changes = socket_take_changes();
    return 0;
}

int64_t serve_net_drain(struct socket *)
{
    return closing_drain();
}

static int64_t run(socket_handler *handler, struct socket *socket, const struct net_call *arguments,
                   struct net_call *reply, struct buffer bytes, struct buffer address)
{
    return handler(socket,
                   &(struct request){
                       .arguments = arguments, .reply = reply, .bytes = bytes, .address = address});
}

int64_t serve_net_close(struct socket *socket, const struct net_call *arguments,
                        struct net_call *reply)
{
    return run(socket->kind->close, socket, arguments, reply, NO_BUFFER, NO_BUFFER);
}

int64_t serve_net_accept(struct socket *socket, const struct net_call *arguments,
                         struct net_call *reply, struct buffer address)
{
    return socket->kind == &stream_kind
               ? run(request_accept, socket, arguments, reply, NO_BUFFER, address)
               : -EOPNOTSUPP;
}

int64_t serve_net_listen(struct socket *socket, const struct net_call *arguments,
                         struct net_call *reply)
{
    return socket->kind == &stream_kind
               ? run(request_listen, socket, arguments, reply, NO_BUFFER, NO_BUFFER)
               : -EOPNOTSUPP;
}

int64_t serve_net_connect(struct socket *socket, const struct net_call *arguments,
                          struct net_call *reply, struct buffer address)
{
    return run(socket->kind->connect, socket, arguments, reply, NO_BUFFER, address);
}

int64_t serve_net_send(struct socket *socket, const struct net_call *arguments,
                       struct net_call *reply, struct buffer bytes, struct buffer address)
{
    return run(socket->kind->send, socket, arguments, reply, bytes, address);
}

int64_t serve_net_receive(struct socket *socket, const struct net_call *arguments,
                          struct net_call *reply, struct buffer bytes, struct buffer address)
{
    return run(socket->kind->receive, socket, arguments, reply, bytes, address);
}

int64_t serve_net_poll(struct socket *socket, const struct net_call *arguments,
                       struct net_call *reply)
{
    return run(socket->kind->poll, socket, arguments, reply, NO_BUFFER, NO_BUFFER);
}

int64_t serve_net_available(struct socket *socket, const struct net_call *arguments,
                            struct net_call *reply)
{
    return run(socket->kind->available, socket, arguments, reply, NO_BUFFER, NO_BUFFER);
}

int64_t serve_net_shutdown(struct socket *socket, const struct net_call *arguments,
                           struct net_call *reply)
{
    bool is_valid = arguments->value >= SHUT_RD && arguments->value <= SHUT_RDWR;
    return is_valid ? run(socket->kind->shut_down, socket, arguments, reply, NO_BUFFER, NO_BUFFER)
                    : -EINVAL;
}

int64_t serve_net_bind(struct socket *socket, const struct net_call *arguments,
                       struct net_call *reply, struct buffer address)
{
    return run(request_bind, socket, arguments, reply, NO_BUFFER, address);
}

int64_t serve_net_own_name(struct socket *socket, const struct net_call *arguments,
                           struct net_call *reply, struct buffer address)
{
    return run(request_own_name, socket, arguments, reply, NO_BUFFER, address);
}

int64_t serve_net_peer_name(struct socket *socket, const struct net_call *arguments,
                            struct net_call *reply, struct buffer address)
{
    return run(request_peer_name, socket, arguments, reply, NO_BUFFER, address);
}

int64_t serve_net_set_option(struct socket *socket, const struct net_call *arguments,
                             struct net_call *reply, struct buffer bytes)
{
    return run(request_set_option, socket, arguments, reply, bytes, NO_BUFFER);
}

int64_t serve_net_get_option(struct socket *socket, const struct net_call *arguments,
                             struct net_call *reply, struct buffer bytes)
{
    return run(request_get_option, socket, arguments, reply, bytes, NO_BUFFER);
}

static int64_t call(const struct message *message, struct payload *reply)
{
    enum net_request_type type = message->type;
    if (type < NET_FIRST_ABOUT_SOCKET || net_admit(message) != 0) {
        return net_dispatch(NULL, message, reply);
    }
    struct socket *socket =
        socket_find(PAYLOAD_AS(const struct net_call, &message->payload)->socket);
    int64_t result = socket ? net_dispatch(socket, message, reply) : -ENETRESET;
    bool will_wait =
        type == NET_POLL || result == -EAGAIN || result == -EINPROGRESS || result == -EALREADY;
    if (socket && will_wait && type != NET_CLOSE) {
        bool is_outgoing = type == NET_SEND || type == NET_CONNECT;
        PAYLOAD_AS(struct net_call, reply)->patience_ns =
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

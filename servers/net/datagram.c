/* UDP. A socket's ring holds whole datagrams, each after a header. One that doesn't fit is lost. */
#include "socket.h"
#include "stack.h"

#include <errno.h>
#include <lwip/udp.h>
#include <netinet/in.h>
#include <poll.h>

struct RIFFLE_PINNED datagram_header {
    struct net_address sender;
    uint32_t size;
};

static void received(void *argument, struct udp_pcb *udp, struct pbuf *packet,
                     const ip_addr_t *host, uint16_t port)
{
    (void)udp;
    struct socket *socket = argument;
    const struct datagram_header header = {.sender = {.host = *host, .port = htons(port)},
                                           .size = packet->tot_len};
    uint32_t size = sizeof header + header.size;
    if (size <= RING_BYTES - socket->received.count &&
        socket_may_grow(socket, ring_growth(&socket->received, size))) {
        ring_append(&socket->received, &header, sizeof header);
        ring_append_packet(&socket->received, packet);
        socket_changed(socket);
    }
    pbuf_free(packet);
}

static int datagram_bind(struct socket *socket, const struct net_address *address)
{
    struct udp_pcb *udp = udp_new();
    if (!udp) {
        return -ENOMEM;
    }
    socket->udp = udp;
    options_apply(socket);
    if (udp_bind(udp, &address->host, ntohs(address->port)) != ERR_OK) {
        udp_remove(udp);
        socket->udp = NULL;
        return -EADDRINUSE;
    }
    udp_recv(udp, received, socket);
    return 0;
}

/* Checks the way to `peer`, and gives the socket a port if it has none. */
static int prepare(struct socket *socket, struct net_address *peer, struct route *route)
{
    int error = route_find(socket, &peer->host, route);
    return error || socket->udp ? error : address_bind(socket, socket->local, peer->port);
}

static int64_t datagram_connect(struct socket *socket, const struct request *request)
{
    struct net_address peer;
    struct route route;
    int error = address_take(socket, request, ADDRESS_TO_REACH, &peer);
    if (error == ADDRESS_UNSPECIFIED) {
        if (socket->udp) {
            udp_disconnect(socket->udp);
        }
        socket->state = SOCKET_IDLE;
        socket->local.host = socket->bound.host;
        return 0;
    }
    error = error ? error : prepare(socket, &peer, &route);
    if (error) {
        return error;
    }
    socket->local.host = route.source;
    udp_connect(socket->udp, &peer.host, ntohs(peer.port));
    socket->state = SOCKET_CONNECTED;
    socket->peer = peer;
    return 0;
}

static int64_t transmit(struct socket *socket, const struct net_address *peer,
                        const struct route *route, struct buffer bytes)
{
    struct pbuf *packet = pbuf_alloc(PBUF_TRANSPORT, (uint16_t)bytes.size, PBUF_RAM);
    if (!packet) {
        return -ENOBUFS;
    }
    int error = bytes.size > 0 ? buffer_read(bytes, 0, packet->payload, bytes.size) : 0;
    if (!error) {
        options_apply_towards(socket, &peer->host);
        error = stack_error(udp_sendto_if_src(socket->udp, packet, &peer->host, ntohs(peer->port),
                                              route->interface, &route->source));
    }
    pbuf_free(packet);
    return error ? error : (int64_t)bytes.size;
}

static int64_t datagram_send(struct socket *socket, const struct request *request)
{
    struct net_address peer = socket->peer;
    struct route route;
    int error = request->address.size > 0 ? address_take(socket, request, ADDRESS_TO_REACH, &peer)
                                          : ADDRESS_UNSPECIFIED;
    if (error == ADDRESS_UNSPECIFIED) {
        error = socket->state == SOCKET_CONNECTED ? 0 : -EDESTADDRREQ;
    }
    if (!error) {
        error = peer.port == 0 ? -EINVAL : prepare(socket, &peer, &route);
    }
    if (error) {
        return error;
    }
    if (request->bytes.size > (IP_IS_V6_VAL(peer.host) ? IPV6_DATAGRAM_LIMIT : DATAGRAM_LIMIT)) {
        return -EMSGSIZE;
    }
    if (socket->error) {
        return socket_take_error(socket);
    }
    return socket->is_sending_shut ? -EPIPE : transmit(socket, &peer, &route, request->bytes);
}

static int64_t datagram_receive(struct socket *socket, const struct request *request)
{
    struct datagram_header header;
    if (socket->error) {
        return socket_take_error(socket);
    }
    if (socket->received.count == 0) {
        return socket->is_receiving_shut ? 0 : -EAGAIN;
    }
    ring_peek(&socket->received, &header, sizeof header);
    uint32_t size = header.size < request->bytes.size ? header.size : request->bytes.size;
    int error = ring_lend(&socket->received, sizeof header, request->bytes, size);
    error = error ? error : address_give(socket, request, &header.sender);
    if (error) {
        return error;
    }
    if (!(request->arguments->flags & MSG_PEEK)) {
        ring_drop(&socket->received, sizeof header + header.size);
    }
    request->reply->value = (int32_t)header.size;
    return size;
}

static int64_t datagram_poll(struct socket *socket, const struct request *request)
{
    (void)request;
    return POLLOUT | (socket->received.count > 0 || socket->is_receiving_shut ? POLLIN : 0) |
           (socket->is_receiving_shut && socket->is_sending_shut ? POLLHUP : 0) |
           (socket->error ? POLLERR : 0);
}

static int64_t datagram_available(struct socket *socket, const struct request *request)
{
    (void)request;
    struct datagram_header header = {.size = 0};
    if (socket->received.count > 0) {
        ring_peek(&socket->received, &header, sizeof header);
    }
    return header.size;
}

static int64_t datagram_shut_down(struct socket *socket, const struct request *request)
{
    if (socket->state != SOCKET_CONNECTED) {
        return -ENOTCONN;
    }
    socket->is_receiving_shut |= request->arguments->value != SHUT_WR;
    socket->is_sending_shut |= request->arguments->value != SHUT_RD;
    socket_changed(socket);
    return 0;
}

static int64_t datagram_close(struct socket *socket, const struct request *request)
{
    (void)request;
    if (socket->udp) {
        udp_remove(socket->udp);
    }
    socket_destroy(socket);
    return 0;
}

const struct socket_kind datagram_kind = {
    .type = SOCK_DGRAM,
    .protocol = IPPROTO_UDP,
    .bind = datagram_bind,
    .connect = datagram_connect,
    .send = datagram_send,
    .receive = datagram_receive,
    .poll = datagram_poll,
    .available = datagram_available,
    .shut_down = datagram_shut_down,
    .close = datagram_close,
};

/* Who may bind which address. */
#include "index.h"
#include "socket.h"

#include <errno.h>
#include <lwip/ip.h>
#include <netinet/in.h>

/* The dynamic ports of RFC 6335. At most an eighth of them is taken, so a few draws will do. */
#define FIRST_EPHEMERAL_PORT 49152U
#define EPHEMERAL_PORTS      16384U
#define MOST_DRAWS           64

static LIST_HEAD(, socket) holders[INDEX_BUCKETS];

void address_reset(struct socket *socket)
{
    struct net_address any = {.port = 0};
    if (socket->family == AF_INET6) {
        IP_SET_TYPE_VAL(any.host, socket->options.values[OPTION_IPV6_ONLY] ? IPADDR_TYPE_V6
                                                                           : IPADDR_TYPE_ANY);
    }
    socket->bound = socket->local = any;
}

static bool overlaps(const ip_addr_t *first, const ip_addr_t *second)
{
    if (IP_GET_TYPE(first) != IP_GET_TYPE(second)) {
        return IP_IS_ANY_TYPE_VAL(*first) || IP_IS_ANY_TYPE_VAL(*second);
    }
    return ip_addr_isany(first) || ip_addr_isany(second) || ip_addr_eq(first, second);
}

/*
 * lwIP lets any two sockets with SO_REUSEADDR share an address, so one user could take another's
 * connections or datagrams; and it forgets a stream's address with its control block. It still
 * refuses the other clashes itself.
 */
static bool excludes(const struct socket *holder, const struct socket *socket)
{
    if (holder->udp) {
        return holder->owner != socket->owner;
    }
    if (holder->tcp) {
        return holder->state == SOCKET_LISTENING;
    }
    return holder->bound.port != 0 && !holder->is_closed &&
           !(holder->options.values[OPTION_REUSE_ADDRESS] &&
             socket->options.values[OPTION_REUSE_ADDRESS]);
}

struct socket *address_first_at(uint16_t port)
{
    return LIST_FIRST(&holders[ntohs(port) % INDEX_BUCKETS]);
}

bool address_is_taken(const struct socket *socket, const struct net_address *address)
{
    const struct socket *other = address_first_at(address->port);
    for (; other; other = LIST_NEXT(other, at_port)) {
        /* A connect narrows `local`, but not what the socket holds. */
        if (other != socket && other->kind == socket->kind && other->local.port == address->port &&
            overlaps(&other->bound.host, &address->host) && excludes(other, socket)) {
            return true;
        }
    }
    return false;
}

static bool is_unused(const struct socket_kind *kind, uint16_t port)
{
    const struct socket *other = address_first_at(port);
    while (other && !(other->kind == kind && other->local.port == port)) {
        other = LIST_NEXT(other, at_port);
    }
    return !other && !(kind == &stream_kind && index_has_port(ntohs(port)));
}

/* Whoever would forge a packet from afar must guess the port too. Zero if none was found. */
static uint16_t draw_port(const struct socket_kind *kind, uint16_t shunned_port)
{
    for (int draws = 0; draws < MOST_DRAWS; draws++) {
        uint16_t number = FIRST_EPHEMERAL_PORT + stack_random() % EPHEMERAL_PORTS;
        if (htons(number) != shunned_port && is_unused(kind, htons(number))) {
            return htons(number);
        }
    }
    return 0;
}

void address_release(struct socket *socket)
{
    if (socket->at_port.le_prev) {
        LIST_REMOVE(socket, at_port);
        socket->at_port.le_prev = NULL;
        socket->at_port.le_next = NULL;
    }
}

int address_bind(struct socket *socket, struct net_address address, uint16_t shunned_port)
{
    if (address.port != 0 && address_is_taken(socket, &address)) {
        return -EADDRINUSE;
    }
    address.port = address.port != 0 ? address.port : draw_port(socket->kind, shunned_port);
    int error = address.port != 0 ? socket->kind->bind(socket, &address) : -EADDRINUSE;
    if (!error) {
        address_release(socket);
        socket->local = address;
        LIST_INSERT_HEAD(&holders[ntohs(address.port) % INDEX_BUCKETS], socket, at_port);
    }
    return error;
}

int64_t request_bind(struct socket *socket, const struct request *request)
{
    struct net_address address;
    int error = address_take(socket, request, ADDRESS_TO_BIND, &address);
    if (error) {
        return error == ADDRESS_UNSPECIFIED ? -EAFNOSUPPORT : error;
    }
    if (!route_is_local(&address.host) &&
        !(socket->kind == &datagram_kind && route_is_broadcast(&address.host))) {
        return -EADDRNOTAVAIL;
    }
    uint16_t port = ntohs(address.port);
    if (port != 0 && port < IPPORT_RESERVED && request->arguments->user != ROOT_USER) {
        return -EACCES;
    }
    if (socket->local.port != 0 || socket->state != SOCKET_IDLE) {
        return -EINVAL;
    }
    error = address_bind(socket, address, 0);
    if (!error) {
        socket->bound = socket->local;
    }
    return error;
}

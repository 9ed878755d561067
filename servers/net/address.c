/* Who may bind which address, and whom a socket can reach. */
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

struct net_address address_from(uint32_t host, uint16_t port_in_host_order)
{
    return (struct net_address){.family = AF_INET, .port = htons(port_in_host_order), .host = host};
}

int address_take(const struct request *request, struct net_address *address)
{
    struct sockaddr_in given = {0};
    uint32_t size = LWIP_MIN(request->address.size, sizeof given);
    int error =
        size < sizeof given.sin_family ? -EINVAL : buffer_read(request->address, 0, &given, size);
    *address = (struct net_address){
        .family = given.sin_family, .port = given.sin_port, .host = given.sin_addr.s_addr};
    return !error && size < sizeof given && given.sin_family != AF_UNSPEC ? -EINVAL : error;
}

int address_give(const struct request *request, struct net_address address)
{
    const struct sockaddr_in whole = {
        .sin_family = AF_INET, .sin_port = address.port, .sin_addr = {address.host}};
    uint32_t size = LWIP_MIN(request->address.size, sizeof whole);
    request->reply->address_size = sizeof whole;
    return size > 0 ? buffer_write(request->address, 0, &whole, size) : 0;
}

bool address_is_ours(uint32_t host, bool may_be_broadcast)
{
    for (const struct netif *interface = netif_list; interface; interface = interface->next) {
        if (host == netif_ip4_addr(interface)->addr ||
            (may_be_broadcast && ip4_addr_isbroadcast_u32(host, interface))) {
            return true;
        }
    }
    return host == htonl(INADDR_ANY);
}

static bool overlaps(struct net_address first, struct net_address second)
{
    return first.port == second.port &&
           (first.host == second.host || first.host == htonl(INADDR_ANY) ||
            second.host == htonl(INADDR_ANY));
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

bool address_is_taken(const struct socket *socket, struct net_address address)
{
    const struct socket *other = address_first_at(address.port);
    for (; other; other = LIST_NEXT(other, at_port)) {
        /* A connect narrows `local`, but not what the socket holds. */
        const struct net_address held = {.port = other->local.port, .host = other->bound.host};
        if (other != socket && other->kind == socket->kind && overlaps(held, address) &&
            excludes(other, socket)) {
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
    if (address.port != 0 && address_is_taken(socket, address)) {
        return -EADDRINUSE;
    }
    address.port = address.port != 0 ? address.port : draw_port(socket->kind, shunned_port);
    int error = address.port != 0 ? socket->kind->bind(socket, address) : -EADDRINUSE;
    if (!error) {
        uint16_t number = ntohs(address.port);
        address_release(socket);
        socket->local = address_from(address.host, number);
        LIST_INSERT_HEAD(&holders[number % INDEX_BUCKETS], socket, at_port);
    }
    return error;
}

int64_t request_bind(struct socket *socket, const struct request *request)
{
    struct net_address address;
    int error = address_take(request, &address);
    if (error) {
        return error;
    }
    uint16_t port = ntohs(address.port);
    if (address.family != AF_INET) {
        return -EAFNOSUPPORT;
    }
    if (!address_is_ours(address.host, socket->kind == &datagram_kind)) {
        return -EADDRNOTAVAIL;
    }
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

int address_route(const struct socket *socket, struct net_address *peer, uint32_t *source)
{
    if (peer->family != AF_INET) {
        return -EAFNOSUPPORT;
    }
    if (peer->host == htonl(INADDR_ANY)) {
        peer->host = htonl(INADDR_LOOPBACK);
    }
    const ip4_addr_t destination = {.addr = peer->host};
    const struct netif *interface = ip4_route(&destination);
    bool stays_here = address_is_ours(peer->host, false);
    if (!interface || (ip4_addr_isloopback(&destination) && !stays_here)) {
        return -ENETUNREACH;
    }
    bool is_broadcast = ip4_addr_isbroadcast(&destination, interface);
    if (socket->kind == &stream_kind && (is_broadcast || ip4_addr_ismulticast(&destination))) {
        return -ENETUNREACH;
    }
    if (is_broadcast && !socket->options.values[OPTION_BROADCAST]) {
        return -EACCES;
    }
    if (socket->bound.host == htonl(INADDR_LOOPBACK) && !stays_here) {
        return -EINVAL;
    }
    bool has_chosen =
        socket->bound.host != htonl(INADDR_ANY) && address_is_ours(socket->bound.host, false);
    *source = has_chosen ? socket->bound.host : netif_ip4_addr(interface)->addr;
    return 0;
}

int64_t request_own_name(struct socket *socket, const struct request *request)
{
    return address_give(request, socket->local);
}

int64_t request_peer_name(struct socket *socket, const struct request *request)
{
    bool has_peer =
        socket->udp ? socket->state == SOCKET_CONNECTED : socket->was_established && socket->tcp;
    return has_peer ? address_give(request, socket->peer) : -ENOTCONN;
}

/* Who may bind which address, and whom a socket can reach. */
#include "socket.h"

#include <errno.h>
#include <lwip/ip.h>
#include <netinet/in.h>

struct net_address address_from(uint32_t host, uint16_t port_in_host_order)
{
    return (struct net_address){.family = AF_INET, .port = htons(port_in_host_order), .host = host};
}

static bool is_ours(uint32_t host, bool may_be_broadcast)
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
    return holder->bound.port != 0 && !holder->closed_ns &&
           !(holder->options.values[OPTION_REUSE_ADDRESS] &&
             socket->options.values[OPTION_REUSE_ADDRESS]);
}

bool address_is_taken(const struct socket *socket, struct net_address address)
{
    for (const struct socket *other = socket_next(NULL); other; other = socket_next(other)) {
        /* A connect narrows `local`, but not what the socket holds. */
        const struct net_address held = {.port = other->local.port, .host = other->bound.host};
        if (other != socket && other->kind == socket->kind && overlaps(held, address) &&
            excludes(other, socket)) {
            return true;
        }
    }
    return false;
}

int64_t request_bind(struct socket *socket, const struct request *request)
{
    struct net_address address = request->arguments->address;
    uint16_t port = ntohs(address.port);
    if (address.family != AF_INET) {
        return -EAFNOSUPPORT;
    }
    if (!is_ours(address.host, socket->kind == &datagram_kind)) {
        return -EADDRNOTAVAIL;
    }
    if (port != 0 && port < IPPORT_RESERVED && request->arguments->user != ROOT_USER) {
        return -EACCES;
    }
    if (socket->local.port != 0 || socket->state != SOCKET_IDLE) {
        return -EINVAL;
    }
    if (port != 0 && address_is_taken(socket, address)) {
        return -EADDRINUSE;
    }
    int error = socket->kind->bind(socket, address);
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
    bool stays_here = is_ours(peer->host, false);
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
    bool has_chosen = socket->bound.host != htonl(INADDR_ANY) && is_ours(socket->bound.host, false);
    *source = has_chosen ? socket->bound.host : netif_ip4_addr(interface)->addr;
    return 0;
}

int64_t request_own_name(struct socket *socket, const struct request *request)
{
    request->reply->address = socket->local;
    return 0;
}

int64_t request_peer_name(struct socket *socket, const struct request *request)
{
    bool has_peer =
        socket->udp ? socket->state == SOCKET_CONNECTED : socket->was_established && socket->tcp;
    request->reply->address = socket->peer;
    return has_peer ? 0 : -ENOTCONN;
}

/* Whom a socket can reach, through which interface, and from which of this host's addresses. */
#include "socket.h"

#include <errno.h>
#include <lwip/ip.h>
#include <lwip/nd6.h>

bool route_is_local(const ip_addr_t *host)
{
    if (ip_addr_isany(host) || ip_addr_isloopback(host)) {
        return true;
    }
    for (struct netif *interface = netif_list; interface; interface = interface->next) {
        if (ip_addr_eq(host, &interface->ip_addr)) {
            return true;
        }
        for (int i = 0; i < LWIP_IPV6_NUM_ADDRESSES; i++) {
            if (ip6_addr_isvalid(interface->ip6_addr_state[i]) &&
                ip_addr_eq(host, &interface->ip6_addr[i])) {
                return true;
            }
        }
    }
    return false;
}

bool route_is_broadcast(const ip_addr_t *host)
{
    const struct netif *interface = netif_list;
    while (interface && !(IP_IS_V4(host) && ip4_addr_isbroadcast(ip_2_ip4(host), interface))) {
        interface = interface->next;
    }
    return interface != NULL;
}

/* lwIP's ip6_route would always name an interface, even one that has no way there. */
static struct netif *find_ipv6_interface(const ip_addr_t *peer)
{
    const ip6_addr_t *host = ip_2_ip6(peer);
    if (route_is_local(peer)) {
        return ip6_route(IP6_ADDR_ANY6, host);
    }
    if (ip6_addr_has_zone(host)) {
        struct netif *interface = netif_get_by_index(ip6_addr_zone(host));
        return interface == netif_default && !ip6_addr_ismulticast_iflocal(host) ? interface : NULL;
    }
    return nd6_find_route(host);
}

static bool is_on_link(const ip_addr_t *peer, const struct route *route)
{
    if (IP_IS_V4(peer)) {
        return ip4_addr_net_eq(ip_2_ip4(peer), netif_ip4_addr(route->interface),
                               netif_ip4_netmask(route->interface));
    }
    return ip6_addr_has_zone(ip_2_ip6(peer)) ||
           ip6_addr_net_eq(ip_2_ip6(peer), ip_2_ip6(&route->source));
}

static int check_options(const struct socket *socket, const ip_addr_t *peer,
                         const struct route *route)
{
    bool is_broadcast = IP_IS_V4(peer) && ip4_addr_isbroadcast(ip_2_ip4(peer), route->interface);
    if (is_broadcast || ip_addr_ismulticast(peer)) {
        if (socket->kind == &stream_kind) {
            return -ENETUNREACH;
        }
        return is_broadcast && !socket->options.values[OPTION_BROADCAST] ? -EACCES : 0;
    }
    return socket->options.values[OPTION_DONT_ROUTE] && !is_on_link(peer, route) ? -ENETUNREACH : 0;
}

/* Whether a packet can have these two addresses, which are of one family. */
static bool can_pair(const ip_addr_t *source, const ip_addr_t *peer)
{
    if (IP_IS_V6(peer) && (ip_addr_isloopback(source) || ip_addr_isloopback(peer)) &&
        (ip_addr_islinklocal(source) || ip_addr_islinklocal(peer))) {
        return false;
    }
    return !ip_addr_isloopback(source) || route_is_local(peer);
}

int route_find(const struct socket *socket, ip_addr_t *peer, struct route *route)
{
    const ip_addr_t *bound = &socket->bound.host;
    if (ip_addr_isany(peer)) {
        bool is_ipv6 = IP_IS_V6(peer) && !IP_IS_V4(bound);
        ip_addr_set_loopback(is_ipv6, peer);
    }
    if (!IP_IS_ANY_TYPE_VAL(*bound) && IP_GET_TYPE(bound) != IP_GET_TYPE(peer)) {
        return IP_IS_V4(bound) ? -EAFNOSUPPORT : -ENETUNREACH;
    }
    route->interface = IP_IS_V6(peer) ? find_ipv6_interface(peer) : ip4_route(ip_2_ip4(peer));
    if (!route->interface) {
        return -ENETUNREACH;
    }
    bool has_chosen = !ip_addr_isany(bound) && route_is_local(bound);
    const ip_addr_t *source = has_chosen ? bound : ip_netif_get_local_ip(route->interface, peer);
    if (!source) {
        return -EADDRNOTAVAIL;
    }
    route->source = *source;
    if (!can_pair(source, peer)) {
        return IP_IS_V6(peer) ? -ENETUNREACH : -EINVAL;
    }
    /* As lwIP does for TCP. Only the loopback takes a packet from ::1. */
    if (IP_IS_V6(peer) && ip_addr_isloopback(source)) {
        route->interface = ip6_route(ip_2_ip6(source), ip_2_ip6(peer));
    }
    return check_options(socket, peer, route);
}

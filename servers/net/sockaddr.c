/* Between a program's `struct sockaddr` and our addresses. The errors are those of Linux. */
#include "socket.h"

#include <errno.h>
#include <lwip/netif.h>
#include <netinet/in.h>
#include <stddef.h>
#include <string.h>

/* Before RFC 2553 it ended here. */
#define SHORTEST_IPV6 offsetof(struct sockaddr_in6, sin6_scope_id)

union RIFFLE_PINNED any_sockaddr {
    sa_family_t family;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
};

static int take_ipv4(const struct socket *socket, uint32_t host, enum address_use use,
                     struct net_address *address)
{
    if (socket->options.values[OPTION_IPV6_ONLY]) {
        return use == ADDRESS_TO_BIND ? -EINVAL : -ENETUNREACH;
    }
    ip_addr_set_ip4_u32_val(address->host, host);
    return 0;
}

/* An address that is valid only on one link needs an interface, unless the socket has one. */
static int take_scope(const struct socket *socket, uint32_t scope, enum address_use use,
                      ip6_addr_t *host)
{
    if (scope == 0 && IP_IS_V6_VAL(socket->bound.host)) {
        scope = ip6_addr_zone(ip_2_ip6(&socket->bound.host));
    }
    if (scope == 0) {
        return -EINVAL;
    }
    if (scope > UINT8_MAX || !netif_get_by_index((uint8_t)scope)) {
        return use == ADDRESS_TO_BIND ? -ENODEV : -ENETUNREACH;
    }
    ip6_addr_set_zone(host, (uint8_t)scope);
    return 0;
}

static int take_ipv6(const struct socket *socket, const struct sockaddr_in6 *given,
                     enum address_use use, struct net_address *address)
{
    if (IN6_IS_ADDR_V4MAPPED(&given->sin6_addr)) {
        return take_ipv4(socket, given->sin6_addr.s6_addr32[3], use, address);
    }
    ip6_addr_t *host = ip_2_ip6(&address->host);
    memcpy(host->addr, &given->sin6_addr, sizeof host->addr);
    bool is_both = use == ADDRESS_TO_BIND && ip6_addr_isany_val(*host) &&
                   !socket->options.values[OPTION_IPV6_ONLY];
    IP_SET_TYPE_VAL(address->host, is_both ? IPADDR_TYPE_ANY : IPADDR_TYPE_V6);
    return ip6_addr_has_scope(host, IP6_UNKNOWN)
               ? take_scope(socket, given->sin6_scope_id, use, host)
               : 0;
}

int address_take(const struct socket *socket, const struct request *request, enum address_use use,
                 struct net_address *address)
{
    union any_sockaddr given = {.ipv6 = {0}};
    uint32_t size = LWIP_MIN(request->address.size, sizeof given);
    int error =
        size < sizeof given.family ? -EINVAL : buffer_read(request->address, 0, &given, size);
    if (error || given.family == AF_UNSPEC) {
        return error ? error : ADDRESS_UNSPECIFIED;
    }
    /* Datagrams of either family may go to a plain IPv4 address. */
    bool is_ipv4 =
        socket->family == AF_INET ||
        (socket->kind == &datagram_kind && use == ADDRESS_TO_REACH && given.family == AF_INET);
    if (size < (is_ipv4 ? sizeof given.ipv4 : SHORTEST_IPV6)) {
        return -EINVAL;
    }
    if (given.family != (is_ipv4 ? AF_INET : AF_INET6)) {
        return -EAFNOSUPPORT;
    }
    *address = (struct net_address){.port = given.ipv4.sin_port};
    return is_ipv4 ? take_ipv4(socket, given.ipv4.sin_addr.s_addr, use, address)
                   : take_ipv6(socket, &given.ipv6, use, address);
}

int address_give(const struct socket *socket, const struct request *request,
                 const struct net_address *address)
{
    bool is_ipv4 = socket->family == AF_INET;
    request->reply->address_size =
        is_ipv4 ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
    uint32_t size = LWIP_MIN(request->address.size, request->reply->address_size);
    if (size == 0) {
        return 0;
    }
    union any_sockaddr whole = {
        .ipv6 = {.sin6_family = socket->family, .sin6_port = address->port}};
    if (is_ipv4) {
        whole.ipv4.sin_addr.s_addr = ip_2_ip4(&address->host)->addr;
    } else if (IP_IS_V4_VAL(address->host)) {
        whole.ipv6.sin6_addr.s6_addr32[2] = htonl(UINT16_MAX);
        whole.ipv6.sin6_addr.s6_addr32[3] = ip_2_ip4(&address->host)->addr;
    } else {
        memcpy(&whole.ipv6.sin6_addr, ip_2_ip6(&address->host)->addr, sizeof whole.ipv6.sin6_addr);
        whole.ipv6.sin6_scope_id = ip6_addr_zone(ip_2_ip6(&address->host));
    }
    return buffer_write(request->address, 0, &whole, size);
}

int64_t request_own_name(struct socket *socket, const struct request *request)
{
    return address_give(socket, request, &socket->local);
}

int64_t request_peer_name(struct socket *socket, const struct request *request)
{
    bool has_peer =
        socket->udp ? socket->state == SOCKET_CONNECTED : socket->was_established && socket->tcp;
    return has_peer ? address_give(socket, request, &socket->peer) : -ENOTCONN;
}

/* Addresses of both families: as programs write them, who may bind one, and the way to one. */
#ifndef SERVERS_NET_ADDRESS_H
#define SERVERS_NET_ADDRESS_H

#include <lwip/ip_addr.h>
#include <riffle/annotations.h>
#include <stdbool.h>

struct netif;
struct request;
struct socket;

/*
 * The host's type is that of the packets, so an IPv6 socket's ::ffff:10.0.2.2 is of IPv4 here. Its
 * "::" is of IPADDR_TYPE_ANY, unless it has IPV6_V6ONLY.
 */
struct RIFFLE_PINNED net_address {
    ip_addr_t host;
    uint16_t port; /* in network order */
};

/* sockaddr.c: the `struct sockaddr` of a request. */
#define ADDRESS_UNSPECIFIED 1 /* what address_take returns for AF_UNSPEC */

enum address_use {
    ADDRESS_TO_BIND,
    ADDRESS_TO_REACH,
};

int address_take(const struct socket *socket, const struct request *request, enum address_use use,
                 struct net_address *address);
int address_give(const struct socket *socket, const struct request *request,
                 const struct net_address *address);

/* address.c */

/* Makes a socket that has no port stand for every address that its family and options allow. */
void address_reset(struct socket *socket);

/* Binds it and sets `local`. For no port it draws one at random, though not `shunned_port`. */
int address_bind(struct socket *socket, struct net_address address, uint16_t shunned_port);

/* Gives up the port in `local`. */
void address_release(struct socket *socket);

/* A walk by `at_port` over those that were bound to this port, and a few others. */
struct socket *address_first_at(uint16_t port);

/* Whether another socket keeps this one from the address. */
bool address_is_taken(const struct socket *socket, const struct net_address *address);

/* route.c */
struct route {
    struct netif *interface;
    ip_addr_t source;
};

/* "Any" is this host too. */
bool route_is_local(const ip_addr_t *host);
bool route_is_broadcast(const ip_addr_t *host);

/* Checks that the socket can reach `peer`, in which "any" becomes the loopback's address. */
int route_find(const struct socket *socket, ip_addr_t *peer, struct route *route);

#endif

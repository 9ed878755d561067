/* Internet addresses. Those of IPv6 can be declared and converted, but no socket takes one. */
#ifndef _NETINET_IN_H
#define _NETINET_IN_H

#include <machine/endian.h>
#include <stdint.h>
#include <sys/socket.h>

__BEGIN_DECLS

#ifndef _IN_ADDR_T_DECLARED
#define _IN_ADDR_T_DECLARED
typedef uint32_t in_addr_t;
#endif

#ifndef _IN_PORT_T_DECLARED
#define _IN_PORT_T_DECLARED
typedef uint16_t in_port_t;
#endif

struct in_addr {
    in_addr_t s_addr;
};

struct sockaddr_in {
    sa_family_t sin_family;
    in_port_t sin_port;
    struct in_addr sin_addr;
    unsigned char sin_zero[8];
};

struct in6_addr {
    uint8_t s6_addr[16];
} __attribute__((aligned(4)));

struct sockaddr_in6 {
    sa_family_t sin6_family;
    in_port_t sin6_port;
    uint32_t sin6_flowinfo;
    struct in6_addr sin6_addr;
    uint32_t sin6_scope_id;
};

/* clang-format off */
#define IN6ADDR_ANY_INIT      {{0}}
#define IN6ADDR_LOOPBACK_INIT {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}}
/* clang-format on */

extern const struct in6_addr in6addr_any;
extern const struct in6_addr in6addr_loopback;

#define IPPROTO_IP   0
#define IPPROTO_ICMP 1
#define IPPROTO_TCP  6
#define IPPROTO_UDP  17
#define IPPROTO_IPV6 41

#define IP_TOS 1
#define IP_TTL 2

#define IPV6_V6ONLY 26

#define IPPORT_RESERVED 1024

#define INADDR_ANY       0x00000000U
#define INADDR_LOOPBACK  0x7f000001U
#define INADDR_BROADCAST 0xffffffffU
#define INADDR_NONE      0xffffffffU

#define INET_ADDRSTRLEN  16
#define INET6_ADDRSTRLEN 46

#define htonl(value) __htonl(value)
#define htons(value) __htons(value)
#define ntohl(value) __ntohl(value)
#define ntohs(value) __ntohs(value)

__END_DECLS

#endif

/* Internet addresses and socket options. The values are those of Linux. */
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
    union {
        uint8_t __bytes[16];
        uint16_t __halves[8];
        uint32_t __words[4];
    } __parts;
};
#define s6_addr   __parts.__bytes
#define s6_addr16 __parts.__halves
#define s6_addr32 __parts.__words

struct sockaddr_in6 {
    sa_family_t sin6_family;
    in_port_t sin6_port;
    uint32_t sin6_flowinfo;
    struct in6_addr sin6_addr;
    uint32_t sin6_scope_id;
};

/* clang-format off */
#define IN6ADDR_ANY_INIT      {{{0}}}
#define IN6ADDR_LOOPBACK_INIT {{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}}}
/* clang-format on */

extern const struct in6_addr in6addr_any;
extern const struct in6_addr in6addr_loopback;

#define IPPROTO_IP     0
#define IPPROTO_ICMP   1
#define IPPROTO_TCP    6
#define IPPROTO_UDP    17
#define IPPROTO_IPV6   41
#define IPPROTO_ICMPV6 58
#define IPPROTO_RAW    255

#define IP_TOS             1
#define IP_TTL             2
#define IP_OPTIONS         4
#define IP_MULTICAST_IF    32
#define IP_MULTICAST_TTL   33
#define IP_MULTICAST_LOOP  34
#define IP_ADD_MEMBERSHIP  35
#define IP_DROP_MEMBERSHIP 36

#define IPV6_UNICAST_HOPS   16
#define IPV6_MULTICAST_IF   17
#define IPV6_MULTICAST_HOPS 18
#define IPV6_MULTICAST_LOOP 19
#define IPV6_JOIN_GROUP     20
#define IPV6_LEAVE_GROUP    21
#define IPV6_V6ONLY         26
#define IPV6_TCLASS         67

#define IPV6_ADD_MEMBERSHIP  IPV6_JOIN_GROUP
#define IPV6_DROP_MEMBERSHIP IPV6_LEAVE_GROUP

struct ip_mreq {
    struct in_addr imr_multiaddr;
    struct in_addr imr_interface;
};

struct ipv6_mreq {
    struct in6_addr ipv6mr_multiaddr;
    unsigned ipv6mr_interface;
};

#define IPPORT_RESERVED     1024
#define IPPORT_USERRESERVED 5000

/* These take an IPv4 address in the host's byte order. */
#define IN_CLASSA(address)       (((in_addr_t)(address) & 0x80000000U) == 0)
#define IN_CLASSB(address)       (((in_addr_t)(address) & 0xc0000000U) == 0x80000000U)
#define IN_CLASSC(address)       (((in_addr_t)(address) & 0xe0000000U) == 0xc0000000U)
#define IN_CLASSD(address)       (((in_addr_t)(address) & 0xf0000000U) == 0xe0000000U)
#define IN_EXPERIMENTAL(address) (((in_addr_t)(address) & 0xe0000000U) == 0xe0000000U)
#define IN_BADCLASS(address)     (((in_addr_t)(address) & 0xf0000000U) == 0xf0000000U)
#define IN_MULTICAST(address)    IN_CLASSD(address)

#define IN_CLASSA_NET    0xff000000U
#define IN_CLASSB_NET    0xffff0000U
#define IN_CLASSC_NET    0xffffff00U
#define IN_CLASSA_HOST   0x00ffffffU
#define IN_CLASSB_HOST   0x0000ffffU
#define IN_CLASSC_HOST   0x000000ffU
#define IN_CLASSA_NSHIFT 24
#define IN_CLASSB_NSHIFT 16
#define IN_CLASSC_NSHIFT 8
#define IN_LOOPBACKNET   127

#define __IN6_WORD(address, index) __ntohl(((const struct in6_addr *)(address))->s6_addr32[index])
#define __IN6_BEGINS(address, third)                                                               \
    (__IN6_WORD(address, 0) == 0 && __IN6_WORD(address, 1) == 0 &&                                 \
     __IN6_WORD(address, 2) == (third))
#define __IN6_HAS_SCOPE(address, scope)                                                            \
    ((__IN6_WORD(address, 0) >> 16 & 0xff0f) == (0xff00 | (scope)))

#define IN6_IS_ADDR_UNSPECIFIED(address)  (__IN6_BEGINS(address, 0) && __IN6_WORD(address, 3) == 0)
#define IN6_IS_ADDR_LOOPBACK(address)     (__IN6_BEGINS(address, 0) && __IN6_WORD(address, 3) == 1)
#define IN6_IS_ADDR_V4COMPAT(address)     (__IN6_BEGINS(address, 0) && __IN6_WORD(address, 3) > 1)
#define IN6_IS_ADDR_V4MAPPED(address)     __IN6_BEGINS(address, 0xffff)
#define IN6_IS_ADDR_MULTICAST(address)    (__IN6_WORD(address, 0) >> 24 == 0xff)
#define IN6_IS_ADDR_LINKLOCAL(address)    ((__IN6_WORD(address, 0) >> 16 & 0xffc0) == 0xfe80)
#define IN6_IS_ADDR_SITELOCAL(address)    ((__IN6_WORD(address, 0) >> 16 & 0xffc0) == 0xfec0)
#define IN6_IS_ADDR_MC_NODELOCAL(address) __IN6_HAS_SCOPE(address, 1)
#define IN6_IS_ADDR_MC_LINKLOCAL(address) __IN6_HAS_SCOPE(address, 2)
#define IN6_IS_ADDR_MC_SITELOCAL(address) __IN6_HAS_SCOPE(address, 5)
#define IN6_IS_ADDR_MC_ORGLOCAL(address)  __IN6_HAS_SCOPE(address, 8)
#define IN6_IS_ADDR_MC_GLOBAL(address)    __IN6_HAS_SCOPE(address, 14)
#define IN6_ARE_ADDR_EQUAL(first, second)                                                          \
    (__builtin_memcmp(first, second, sizeof(struct in6_addr)) == 0)

#define INADDR_ANY       0x00000000U
#define INADDR_LOOPBACK  0x7f000001U
#define INADDR_BROADCAST 0xffffffffU
#define INADDR_NONE      0xffffffffU

#define INET_ADDRSTRLEN  16
#define INET6_ADDRSTRLEN 46

uint32_t htonl(uint32_t);
uint16_t htons(uint16_t);
uint32_t ntohl(uint32_t);
uint16_t ntohs(uint16_t);

#define htonl(value) __htonl(value)
#define htons(value) __htons(value)
#define ntohl(value) __ntohl(value)
#define ntohs(value) __ntohs(value)

__END_DECLS

#endif

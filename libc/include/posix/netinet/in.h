/* Internet addresses. */
#ifndef _NETINET_IN_H
#define _NETINET_IN_H

#include <machine/endian.h>
#include <stdint.h>
#include <sys/socket.h>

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

#define IPPROTO_IP   0
#define IPPROTO_ICMP 1
#define IPPROTO_TCP  6
#define IPPROTO_UDP  17

#define INADDR_ANY       0x00000000U
#define INADDR_LOOPBACK  0x7f000001U
#define INADDR_BROADCAST 0xffffffffU
#define INADDR_NONE      0xffffffffU

#define INET_ADDRSTRLEN 16

#define htonl(value) __htonl(value)
#define htons(value) __htons(value)
#define ntohl(value) __ntohl(value)
#define ntohs(value) __ntohs(value)

#endif

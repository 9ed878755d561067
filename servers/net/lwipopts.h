/* How lwIP is configured: its raw interface, with no threads, pools or timers of its own. */
#ifndef SERVERS_NET_LWIPOPTS_H
#define SERVERS_NET_LWIPOPTS_H

#include <riffle/annotations.h>
#include <stdint.h>
#include <sys/queue.h>

#define NO_SYS               1
#define SYS_LIGHTWEIGHT_PROT 0
#define LWIP_TIMERS          0
#define LWIP_NETCONN         0
#define LWIP_SOCKET          0
#define LWIP_STATS           0

/* See lwip_memory.h. */
#define MEM_LIBC_MALLOC      1
#define MEMP_MEM_MALLOC      1
#define PBUF_POOL_FREE_OOSEQ 0

/*
 * A packet is one heap object: a struct pbuf, then its bytes. They are declared here, so that the
 * object has a type. No struct can then embed a pbuf, and with whole packets none does.
 */
struct RIFFLE_PINNED ip_reass_helper {
    struct pbuf *next_pbuf;
    uint16_t start;
    uint16_t end;
};
#define LWIP_PBUF_CUSTOM_DATA                                                                      \
    struct ip_reass_helper fragment;                                                               \
    uint8_t bytes[];
#define LWIP_NETIF_TX_SINGLE_PBUF 1
#define LWIP_SUPPORT_CUSTOM_PBUF  0
#define LWIP_PBUF_CUSTOM_REF_DEFINED

/* An address is a union of the last two, which lwIP copies and compares as bytes. */
struct RIFFLE_PINNED ip_addr;
struct RIFFLE_PINNED ip4_addr;
struct RIFFLE_PINNED ip6_addr;

/* Each TCP control block has this, for index.c. */
struct tcp_places {
    struct tcp_pcb **list; /* NULL if it is in none */
    struct tcp_pcb **link; /* what points to it there */
    LIST_ENTRY(tcp_pcb) by_port;
    LIST_ENTRY(tcp_pcb) by_ends;
};

#define LWIP_NETIF_LOOPBACK          1
#define LWIP_NETIF_STATUS_CALLBACK   1
#define LWIP_CHECKSUM_CTRL_PER_NETIF 1 /* the loopback needs none */
#define LWIP_CHKSUM_ALGORITHM        3
#define LWIP_DHCP                    1
#define LWIP_DHCP_DOES_ACD_CHECK     0

/* Only so that DHCP asks for name servers: see host.c. */
#define LWIP_DNS        1
#define DNS_MAX_SERVERS 3

/* As with DHCP, an address is used without first asking whether a neighbour has it. */
#define LWIP_IPV6                     1
#define LWIP_IPV6_NUM_ADDRESSES       4
#define LWIP_IPV6_DUP_DETECT_ATTEMPTS 0
#define LWIP_IPV6_MLD                 0
#define MEMP_NUM_ND6_QUEUE            64

/* The largest datagram is 45 fragments. */
#define IP_REASS_MAX_PBUFS 128
#define ARP_QUEUEING       1
#define ARP_QUEUE_LEN      64

#define IP_DEFAULT_TTL                         64
#define IP_SOF_BROADCAST                       1
#define SO_REUSE                               1
#define LWIP_HOOK_IP4_INPUT(packet, interface) (arrival_inspect(packet, interface), 0)
#define LWIP_HOOK_IP6_INPUT(packet, interface) (arrival_inspect(packet, interface), 0)

/* Whether an IPv4 address is an interface's own. lwip.sh has lwIP ask this. */
#define OWNS(interface, host)                                                                      \
    (ip4_addr_eq(host, netif_ip4_addr(interface)) ||                                               \
     (ip4_addr_isloopback(host) && ip4_addr_isloopback(netif_ip4_addr(interface))))

/* The card cuts a segment to ETHERNET_MSS. On the loopback it is still a small heap object. */
#define TCP_MSS                   3840
#define ETHERNET_MSS              1460
#define TCP_WND                   (44 * ETHERNET_MSS)
#define TCP_SND_BUF               (44 * ETHERNET_MSS)
#define TCP_SND_QUEUELEN          (4 * 44)
#define TCP_OOSEQ_MAX_PBUFS       64
#define TCP_TMR_INTERVAL          100 /* milliseconds, as is the next */
#define TCP_MSL                   15000
#define TCP_SYNMAXRTX             7 /* 127 seconds, as on Linux */
#define TCP_LISTEN_BACKLOG        1
#define LWIP_TCP_KEEPALIVE        1
#define LWIP_TCP_PCB_NUM_EXT_ARGS 1
#define LWIP_HOOK_TCP_ISN(...)    stack_random()
#define LWIP_HOOK_TCP_INPACKET_PCB(tcp, header, options_size, first_size, second, payload)         \
    (connection_admits(tcp, header, payload) ? ERR_OK : ERR_MEM)

#endif

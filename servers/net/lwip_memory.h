/*
 * Replaces lwIP's pools, for its own sources. Each control block, segment and packet becomes a heap
 * object with a type and with exact bounds, so a move converts it like any other state.
 */
#ifndef SERVERS_NET_LWIP_MEMORY_H
#define SERVERS_NET_LWIP_MEMORY_H

#include <lwip/mem.h>
#include <lwip/memp.h>
#include <lwip/pbuf.h>
#include <stddef.h>
#include <stdlib.h>

/* lwIP finds a packet's bytes by this size. Asserting it also pins the struct. */
_Static_assert(sizeof(struct pbuf) == offsetof(struct pbuf, bytes), "the bytes follow at once");

#define mem_init()
#define mem_malloc(size)       malloc(size)
#define mem_trim(memory, size) (memory)
#define mem_free(memory)       free(memory)

#define memp_init()
#define memp_malloc(pool)       NEW_##pool
#define memp_free(pool, memory) free(memory)

#define NEW_MEMP_ARP_QUEUE      malloc(sizeof(struct etharp_q_entry))
#define NEW_MEMP_IP6_REASSDATA  malloc(sizeof(struct ip6_reassdata))
#define NEW_MEMP_ND6_QUEUE      malloc(sizeof(struct nd6_q_entry))
#define NEW_MEMP_PBUF           malloc(sizeof(struct pbuf))
#define NEW_MEMP_PBUF_POOL      NULL /* nothing asks for packets in pieces */
#define NEW_MEMP_REASSDATA      malloc(sizeof(struct ip_reassdata))
#define NEW_MEMP_TCP_PCB        malloc(sizeof(struct tcp_pcb))
#define NEW_MEMP_TCP_PCB_LISTEN malloc(sizeof(struct tcp_pcb_listen))
#define NEW_MEMP_TCP_SEG        malloc(sizeof(struct tcp_seg))
#define NEW_MEMP_UDP_PCB        malloc(sizeof(struct udp_pcb))

#endif

/*
 * Finds lwIP's control blocks by hashing. lwIP itself walks a list for each packet, bind and close;
 * lwip.sh has it ask here instead. Its lists remain, for the timers.
 */
#ifndef SERVERS_NET_INDEX_H
#define SERVERS_NET_INDEX_H

#include <lwip/priv/tcp_priv.h>
#include <lwip/udp.h>
#include <stdbool.h>

#define INDEX_BUCKETS 256

/* `list` is one of lwIP's four. Removal leaves `next` alone, for a walk that is under way. */
void index_add(struct tcp_pcb **list, struct tcp_pcb *tcp);
void index_remove(struct tcp_pcb *tcp);

#undef TCP_REG
#undef TCP_RMV
#define TCP_REG(list, tcp) index_add(list, tcp)
#define TCP_RMV(list, tcp) (index_remove(tcp), (tcp)->next = NULL)

/* A walk over those of a list that have this local port, and a few others. */
struct tcp_pcb *index_first_at(struct tcp_pcb **list, uint16_t port);
struct tcp_pcb *index_next_at(const struct tcp_pcb *tcp);

bool index_has_port(uint16_t port);

/* The ends of a connection. Ports are in host order. */
struct ends {
    const ip_addr_t *local_host;
    const ip_addr_t *remote_host;
    uint16_t local_port;
    uint16_t remote_port;
};

unsigned index_bucket(struct ends ends);
bool index_same_ends(struct ends one, struct ends other);

/* Of the segment that lwIP is handling. */
struct ends index_ends_of(const struct tcp_hdr *header);

/* In the list of active connections, or of those in TIME_WAIT. NULL if there is none. */
struct tcp_pcb *index_find(struct tcp_pcb **list, struct ends ends);

/* UDP has a list for each bucket of ports, and no other. */
struct udp_pcb **index_datagrams(uint16_t port);

void index_start(void);

#endif

#include "index.h"

LIST_HEAD(chain, tcp_pcb);

static struct chain by_port[NUM_TCP_PCB_LISTS][INDEX_BUCKETS];
static struct chain by_ends[INDEX_BUCKETS];
static struct udp_pcb *datagrams[INDEX_BUCKETS];

/* Secret and odd, so that a peer can't choose ports that all fall into one bucket. */
static uint64_t multiplier;

#define WORD_BITS  32
#define PORT_BITS  16
#define IPV6_WORDS 4
#define HASH_SHIFT 56

_Static_assert(INDEX_BUCKETS == (UINT64_MAX >> HASH_SHIFT) + 1, "the top bits pick the bucket");

void index_start(void)
{
    multiplier = (uint64_t)stack_random() << WORD_BITS | stack_random() | 1;
}

unsigned index_bucket(struct ends ends)
{
    uint32_t ports = (uint32_t)ends.remote_port << PORT_BITS | ends.local_port;
    const uint32_t *words = ip_2_ip6(ends.remote_host)->addr; /* IPv4 has only the first */
    uint64_t hash = ((uint64_t)words[0] << WORD_BITS | ports) * multiplier;
    for (int i = 1; i < IPV6_WORDS && IP_IS_V6_VAL(*ends.remote_host); i++) {
        hash = (hash ^ (hash >> WORD_BITS) ^ words[i]) * multiplier;
    }
    return hash >> HASH_SHIFT;
}

bool index_same_ends(struct ends one, struct ends other)
{
    return one.remote_port == other.remote_port && one.local_port == other.local_port &&
           ip_addr_eq(one.remote_host, other.remote_host) &&
           ip_addr_eq(one.local_host, other.local_host);
}

struct ends index_ends_of(const struct tcp_hdr *header)
{
    return (struct ends){.local_host = ip_current_dest_addr(),
                         .remote_host = ip_current_src_addr(),
                         .local_port = header->dest,
                         .remote_port = header->src};
}

static struct ends ends_of(const struct tcp_pcb *tcp)
{
    return (struct ends){.local_host = &tcp->local_ip,
                         .remote_host = &tcp->remote_ip,
                         .local_port = tcp->local_port,
                         .remote_port = tcp->remote_port};
}

static struct chain *chain_at(struct tcp_pcb **list, uint16_t port)
{
    unsigned number = 0;
    while (tcp_pcb_lists[number] != list) {
        number++;
    }
    return &by_port[number][port % INDEX_BUCKETS];
}

/* The others have no peer, and a listener's control block no room for one. */
static bool holds_connections(struct tcp_pcb *const *list)
{
    return list == &tcp_active_pcbs || list == &tcp_tw_pcbs;
}

void index_add(struct tcp_pcb **list, struct tcp_pcb *tcp)
{
    tcp->next = *list;
    if (tcp->next) {
        tcp->next->places.link = &tcp->next;
    }
    *list = tcp;
    tcp->places = (struct tcp_places){.list = list, .link = list};
    struct chain *at_port = chain_at(list, tcp->local_port);
    LIST_INSERT_HEAD(at_port, tcp, places.by_port);
    if (holds_connections(list)) {
        struct chain *at_ends = &by_ends[index_bucket(ends_of(tcp))];
        LIST_INSERT_HEAD(at_ends, tcp, places.by_ends);
    }
}

void index_remove(struct tcp_pcb *tcp)
{
    if (!tcp->places.list) {
        return;
    }
    *tcp->places.link = tcp->next;
    if (tcp->next) {
        tcp->next->places.link = tcp->places.link;
    }
    LIST_REMOVE(tcp, places.by_port);
    if (holds_connections(tcp->places.list)) {
        LIST_REMOVE(tcp, places.by_ends);
    }
    tcp->places = (struct tcp_places){.list = NULL};
}

struct tcp_pcb *index_first_at(struct tcp_pcb **list, uint16_t port)
{
    return LIST_FIRST(chain_at(list, port));
}

struct tcp_pcb *index_next_at(const struct tcp_pcb *tcp)
{
    return LIST_NEXT(tcp, places.by_port);
}

bool index_has_port(uint16_t port)
{
    for (unsigned number = 0; number < NUM_TCP_PCB_LISTS; number++) {
        const struct tcp_pcb *tcp = LIST_FIRST(&by_port[number][port % INDEX_BUCKETS]);
        for (; tcp; tcp = index_next_at(tcp)) {
            if (tcp->local_port == port) {
                return true;
            }
        }
    }
    return false;
}

struct tcp_pcb *index_find(struct tcp_pcb **list, struct ends ends)
{
    struct tcp_pcb *tcp = LIST_FIRST(&by_ends[index_bucket(ends)]);
    while (tcp && !(tcp->places.list == list && index_same_ends(ends_of(tcp), ends))) {
        tcp = LIST_NEXT(tcp, places.by_ends);
    }
    return tcp;
}

struct udp_pcb **index_datagrams(uint16_t port)
{
    return &datagrams[port % INDEX_BUCKETS];
}

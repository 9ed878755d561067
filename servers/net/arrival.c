/* What lwIP would overlook in a packet. This sees each one first, before any check. */
#include "index.h"
#include "socket.h"

#include <errno.h>
#include <lwip/icmp.h>
#include <lwip/icmp6.h>
#include <lwip/priv/tcp_priv.h>
#include <lwip/udp.h>
#include <netinet/in.h>

#define IPV6_VERSION 6
#define ICMP_BYTES   8 /* before the packet that it quotes, in either family */

/* What an IP header says. */
struct envelope {
    ip_addr_t source;
    ip_addr_t destination;
    uint8_t protocol;
    uint16_t payload; /* where that starts */
};

static bool copy(const struct pbuf *packet, uint16_t offset, void *to, uint16_t size)
{
    return pbuf_copy_partial(packet, to, size, offset) == size;
}

static bool open_ipv4(const struct pbuf *packet, uint16_t offset, struct envelope *envelope)
{
    struct ip_hdr header;
    if (!copy(packet, offset, &header, sizeof header)) {
        return false;
    }
    ip_addr_copy_from_ip4(envelope->source, header.src);
    ip_addr_copy_from_ip4(envelope->destination, header.dest);
    envelope->protocol = IPH_PROTO(&header);
    envelope->payload = offset + IPH_HL_BYTES(&header);
    return IPH_OFFSET_BYTES(&header) == 0;
}

static bool open_ipv6(const struct pbuf *packet, uint16_t offset, const struct netif *interface,
                      struct envelope *envelope)
{
    struct ip6_hdr header;
    if (!copy(packet, offset, &header, sizeof header)) {
        return false;
    }
    ip_addr_copy_from_ip6_packed(envelope->source, header.src);
    ip_addr_copy_from_ip6_packed(envelope->destination, header.dest);
    ip6_addr_assign_zone(ip_2_ip6(&envelope->source), IP6_UNICAST, interface);
    ip6_addr_assign_zone(ip_2_ip6(&envelope->destination), IP6_UNKNOWN, interface);
    envelope->protocol = IP6H_NEXTH(&header);
    envelope->payload = offset + sizeof header;
    /* A long datagram is refused by quoting its first fragment. */
    struct ip6_frag_hdr fragment;
    if (envelope->protocol == IP6_NEXTH_FRAGMENT &&
        copy(packet, envelope->payload, &fragment, sizeof fragment) &&
        (ntohs(fragment._fragment_offset) & IP6_FRAG_OFFSET_MASK) == 0) {
        envelope->protocol = fragment._nexth;
        envelope->payload += sizeof fragment;
    }
    return true;
}

static bool open_envelope(const struct pbuf *packet, uint16_t offset, const struct netif *interface,
                          struct envelope *envelope)
{
    return IP_HDR_GET_VERSION(packet->payload) == IPV6_VERSION
               ? open_ipv6(packet, offset, interface, envelope)
               : open_ipv4(packet, offset, envelope);
}

static bool is_refusal(const struct pbuf *packet, const struct envelope *envelope)
{
    int type = pbuf_try_get_at(packet, envelope->payload);
    int code = pbuf_try_get_at(packet, envelope->payload + 1);
    if (IP_IS_V6_VAL(envelope->source)) {
        return envelope->protocol == IP6_NEXTH_ICMP6 && type == ICMP6_TYPE_DUR &&
               code == ICMP6_DUR_PORT;
    }
    return envelope->protocol == IP_PROTO_ICMP && type == ICMP_DUR && code == ICMP_DUR_PORT;
}

/* lwIP ignores "port unreachable". */
static void notice_refusal(const struct pbuf *packet, uint16_t quote, const struct netif *interface)
{
    struct envelope refused;
    struct udp_hdr header;
    if (!open_envelope(packet, quote, interface, &refused) || refused.protocol != IP_PROTO_UDP ||
        !copy(packet, refused.payload, &header, sizeof header)) {
        return;
    }
    struct socket *socket = address_first_at(header.src);
    for (; socket; socket = LIST_NEXT(socket, at_port)) {
        if (socket->udp && socket->state == SOCKET_CONNECTED && socket->local.port == header.src &&
            socket->peer.port == header.dest &&
            ip_addr_eq(&socket->peer.host, &refused.destination)) {
            socket->error = ECONNREFUSED;
            socket_changed(socket);
        }
    }
}

/* lwIP would keep a client that uses its port again waiting until TIME_WAIT is over. */
static void notice_reopening(const struct pbuf *packet, const struct envelope *envelope)
{
    struct tcp_hdr segment;
    if (!tcp_tw_pcbs || !copy(packet, envelope->payload, &segment, sizeof segment) ||
        TCPH_FLAGS(&segment) != TCP_SYN) {
        return;
    }
    const struct ends ends = {.local_host = &envelope->destination,
                              .remote_host = &envelope->source,
                              .local_port = ntohs(segment.dest),
                              .remote_port = ntohs(segment.src)};
    struct tcp_pcb *tcp = index_find(&tcp_tw_pcbs, ends);
    if (tcp) {
        tcp_abort(tcp);
    }
}

void arrival_inspect(const struct pbuf *packet, const struct netif *interface)
{
    struct envelope envelope;
    if (!open_envelope(packet, 0, interface, &envelope)) {
        return;
    }
    if (envelope.protocol == IP_PROTO_TCP) {
        notice_reopening(packet, &envelope);
    } else if (is_refusal(packet, &envelope)) {
        notice_refusal(packet, envelope.payload + ICMP_BYTES, interface);
    }
}

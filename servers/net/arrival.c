/* What lwIP would overlook in a packet. This sees each one first, before any check. */
#include "index.h"
#include "socket.h"

#include <errno.h>
#include <lwip/icmp.h>
#include <lwip/priv/tcp_priv.h>
#include <lwip/udp.h>
#include <netinet/in.h>

/* Copies the IP header at `offset`, and returns where its payload starts: zero if it is amiss. */
static uint16_t read_ip_header(const struct pbuf *packet, uint16_t offset, uint8_t protocol,
                               struct ip_hdr *header)
{
    bool is_right = pbuf_copy_partial(packet, header, sizeof *header, offset) == sizeof *header &&
                    IPH_PROTO(header) == protocol && IPH_OFFSET_BYTES(header) == 0;
    return is_right ? offset + IPH_HL_BYTES(header) : 0;
}

/* lwIP ignores "port unreachable". */
static void notice_refusal(const struct pbuf *packet)
{
    struct ip_hdr header;
    uint16_t icmp = read_ip_header(packet, 0, IP_PROTO_ICMP, &header);
    if (icmp == 0 || pbuf_try_get_at(packet, icmp) != ICMP_DUR ||
        pbuf_try_get_at(packet, icmp + 1) != ICMP_DUR_PORT) {
        return;
    }
    struct udp_hdr quoted;
    uint16_t udp =
        read_ip_header(packet, icmp + sizeof(struct icmp_echo_hdr), IP_PROTO_UDP, &header);
    if (udp == 0 || pbuf_copy_partial(packet, &quoted, sizeof quoted, udp) != sizeof quoted) {
        return;
    }
    struct socket *socket = address_first_at(quoted.src);
    for (; socket; socket = LIST_NEXT(socket, at_port)) {
        if (socket->udp && socket->state == SOCKET_CONNECTED && socket->local.port == quoted.src &&
            socket->peer.port == quoted.dest && socket->peer.host == header.dest.addr) {
            socket->error = ECONNREFUSED;
            socket_changed(socket);
        }
    }
}

/* lwIP would keep a client that uses its port again waiting until TIME_WAIT is over. */
static void notice_reopening(const struct pbuf *packet)
{
    struct ip_hdr header;
    struct tcp_hdr segment;
    uint16_t start = tcp_tw_pcbs ? read_ip_header(packet, 0, IP_PROTO_TCP, &header) : 0;
    if (start == 0 ||
        pbuf_copy_partial(packet, &segment, sizeof segment, start) != sizeof segment ||
        TCPH_FLAGS(&segment) != TCP_SYN) {
        return;
    }
    const struct ends ends = {.local_host = header.dest.addr,
                              .remote_host = header.src.addr,
                              .local_port = ntohs(segment.dest),
                              .remote_port = ntohs(segment.src)};
    struct tcp_pcb *tcp = index_find(&tcp_tw_pcbs, ends);
    if (tcp) {
        tcp_abort(tcp);
    }
}

void arrival_inspect(const struct pbuf *packet)
{
    notice_refusal(packet);
    notice_reopening(packet);
}

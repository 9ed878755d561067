/*
 * Frames cross to and from the driver in batches. A batch that the driver dies with is lost, and
 * TCP sends it again. One that the driver has no room for waits here, and meanwhile TCP keeps its
 * further segments back.
 */
#include "card.h"

#include "interfaces/protocols/network_card.h"

#include <errno.h>
#include <lwip/dhcp.h>
#include <lwip/etharp.h>
#include <lwip/priv/tcp_priv.h>
#include <netif/ethernet.h>
#include <riffle/component.h>
#include <string.h>

/* A flood must not keep net from its other messages. This many empty the driver's queue. */
#define BATCHES_AT_ONCE 8

/* lwIP reads an ARP or IP header, and a port after that, before it checks the frame's length. */
#define SHORTEST_ALLOCATION (SIZEOF_ETH_HDR + IP_HLEN_MAX + 2 * sizeof(uint16_t))

struct RIFFLE_PINNED frames {
    uint8_t incoming[ETHERNET_BATCH_FRAMES][ETHERNET_FRAME_BYTES];
    uint8_t outgoing[ETHERNET_BATCH_FRAMES][ETHERNET_FRAME_BYTES];
};

static struct netif interface;
static struct frames *frames; /* NULL: there is no card */
static struct ethernet_batch waiting;
static bool is_driver_full;

bool card_is_present(void)
{
    return frames != NULL;
}

void card_flush(void)
{
    if (waiting.count == 0 || is_driver_full) {
        return;
    }
    int64_t taken = ask_ethernet_send(ENDPOINT_VIRTIO_NET, waiting,
                                      buffer_in(frames->outgoing, sizeof frames->outgoing));
    if (taken < 0 || taken >= waiting.count) {
        waiting.count = 0;
        return;
    }
    waiting.count -= (uint16_t)taken;
    memmove(waiting.sizes, &waiting.sizes[taken], waiting.count * sizeof waiting.sizes[0]);
    memmove(frames->outgoing, &frames->outgoing[taken], waiting.count * sizeof frames->outgoing[0]);
    is_driver_full = true;
}

static err_t output(struct netif *from, struct pbuf *packet)
{
    (void)from;
    if (waiting.count == ETHERNET_BATCH_FRAMES) {
        card_flush();
    }
    if (waiting.count == ETHERNET_BATCH_FRAMES) {
        return ERR_MEM;
    }
    waiting.sizes[waiting.count] =
        pbuf_copy_partial(packet, frames->outgoing[waiting.count], ETHERNET_FRAME_BYTES, 0);
    waiting.count++;
    return ERR_OK;
}

/* lwIP would let it pass for one of this host's own. */
static bool claims_to_be_local(const uint8_t *frame)
{
    const struct eth_hdr *ethernet = (const struct eth_hdr *)frame;
    const struct ip_hdr *ip = (const struct ip_hdr *)(frame + SIZEOF_ETH_HDR);
    const ip4_addr_t source = {.addr = ip->src.addr};
    return ethernet->type == PP_HTONS(ETHTYPE_IP) &&
           (ip4_addr_isloopback(&source) ||
            (!ip4_addr_isany_val(source) && ip4_addr_cmp(&source, netif_ip4_addr(&interface))));
}

static void input(const uint8_t *frame, uint16_t size)
{
    if (size > ETHERNET_FRAME_BYTES || claims_to_be_local(frame)) {
        return;
    }
    struct pbuf *packet = pbuf_alloc(PBUF_RAW, LWIP_MAX(size, SHORTEST_ALLOCATION), PBUF_RAM);
    if (packet) {
        memcpy(packet->payload, frame, size);
        pbuf_realloc(packet, size);
        ethernet_input(packet, &interface);
    }
}

/* Returns whether there may be more. */
static bool receive_batch(void)
{
    union ethernet_receive_call call =
        ethernet_receive_call(buffer_out(frames->incoming, sizeof frames->incoming));
    const struct ethernet_batch *batch = &call.reply;
    if (ipc_call(ENDPOINT_VIRTIO_NET, &call.message) != 0) {
        return false;
    }
    for (unsigned i = 0; i < batch->count && i < ETHERNET_BATCH_FRAMES; i++) {
        input(frames->incoming[i], batch->sizes[i]);
    }
    return batch->count == ETHERNET_BATCH_FRAMES;
}

void card_notified(void)
{
    if (!card_is_present()) {
        return;
    }
    if (is_driver_full) {
        is_driver_full = false;
        card_flush();
        tcp_txnow();
    }
    /* Whatever is left after this has come since, and brings a notification of its own. */
    unsigned batches = 1;
    while (receive_batch() && batches < BATCHES_AT_ONCE) {
        batches++;
    }
}

static void report_address(struct netif *changed)
{
    char address[IP4ADDR_STRLEN_MAX];
    if (!ip4_addr_isany_val(*netif_ip4_addr(changed))) {
        component_log("DHCP gave the address %s",
                      ip4addr_ntoa_r(netif_ip4_addr(changed), address, sizeof address));
    }
}

static err_t set_up(struct netif *added)
{
    added->output = etharp_output;
    added->linkoutput = output;
    added->mtu = ETHERNET_MTU;
    added->hwaddr_len = ETHERNET_ADDRESS_BYTES;
    added->flags =
        NETIF_FLAG_BROADCAST | NETIF_FLAG_ETHARP | NETIF_FLAG_ETHERNET | NETIF_FLAG_LINK_UP;
    return ERR_OK;
}

void card_start(void)
{
    union ethernet_describe_call call = ethernet_describe_call();
    int64_t result = ipc_call(ENDPOINT_VIRTIO_NET, &call.message);
    if (result == -ENODEV) {
        return;
    }
    frames = result == 0 ? component_bulk(sizeof *frames) : NULL;
    if (!frames) {
        component_abort("cannot use the card: error %d", result ? (int)-result : ENOMEM);
    }
    memcpy(interface.hwaddr, call.reply.address, ETHERNET_ADDRESS_BYTES);
    netif_add_noaddr(&interface, NULL, set_up, ethernet_input);
    netif_set_default(&interface);
    netif_set_status_callback(&interface, report_address);
    netif_set_up(&interface);
    if (dhcp_start(&interface) != ERR_OK) {
        component_abort("cannot start DHCP");
    }
    /* A net that crashed may have left the driver's queue full, and then no interrupt comes. */
    card_notified();
}

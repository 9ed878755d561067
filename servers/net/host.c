/* What programs may know of this host: its interfaces, and the name servers that DHCP gave. */
#include "host.h"

#include <lwip/dns.h>
#include <lwip/netif.h>
#include <net/if.h>
#include <string.h>

#define LOOPBACK_MTU UINT16_MAX /* lwIP has none there, but counts a packet's bytes in 16 bits */

_Static_assert(DNS_MAX_SERVERS == NET_NAME_SERVERS && LWIP_IPV6_NUM_ADDRESSES == NET_IPV6_ADDRESSES,
               "the protocol has room for all that lwIP knows");

static uint32_t name_servers[NET_NAME_SERVERS];

/* These two stand in for lwIP's resolver. Each program asks the name servers itself. */
void dns_init(void)
{
}

void dns_setserver(uint8_t number, const ip_addr_t *server)
{
    /* Each lease names all of its servers, from the first on. */
    if (number == 0) {
        memset(name_servers, 0, sizeof name_servers);
    }
    name_servers[number] = ip_2_ip4(server)->addr;
}

static void describe_interface(const struct netif *interface, struct net_interface *described)
{
    bool is_card = interface->flags & NETIF_FLAG_ETHERNET;
    const char *name = is_card ? "eth0" : "lo";
    memcpy(described->name, name, strlen(name));
    described->index = netif_get_index(interface);
    described->flags = IFF_UP | IFF_RUNNING | (is_card ? IFF_BROADCAST : IFF_LOOPBACK);
    described->mtu = is_card ? interface->mtu : LOOPBACK_MTU;
    described->ipv4 = netif_ip4_addr(interface)->addr;
    described->ipv4_mask = netif_ip4_netmask(interface)->addr;
    memcpy(described->hardware, interface->hwaddr, interface->hwaddr_len);
    for (int i = 0; i < LWIP_IPV6_NUM_ADDRESSES; i++) {
        if (ip6_addr_isvalid(interface->ip6_addr_state[i])) {
            memcpy(described->ipv6[described->ipv6_count++],
                   ip_2_ip6(&interface->ip6_addr[i])->addr, NET_IPV6_BYTES);
        }
    }
}

void host_describe(struct net_host *host)
{
    memset(host, 0, sizeof *host);
    memcpy(host->name_servers, name_servers, sizeof name_servers);
    for (uint8_t index = 1; index <= NET_INTERFACES; index++) {
        const struct netif *interface = netif_get_by_index(index);
        if (interface) {
            describe_interface(interface, &host->interfaces[host->interface_count++]);
        }
    }
}

/* <net/if.h> and <ifaddrs.h>. Each list is one allocation. */
#include "interfaces.h"

#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX_BYTES 8 /* of each IPv6 address on the card */

_Static_assert(NET_NAME_BYTES == IF_NAMESIZE, "a name is copied whole");

unsigned if_nametoindex(const char *name)
{
    struct net_host host;
    if (__describe_host(&host) != 0) {
        return 0;
    }
    for (uint32_t i = 0; i < host.interface_count; i++) {
        if (strcmp(host.interfaces[i].name, name) == 0) {
            return host.interfaces[i].index;
        }
    }
    errno = ENODEV;
    return 0;
}

char *if_indextoname(unsigned index, char *name)
{
    struct net_host host;
    if (__describe_host(&host) != 0) {
        return NULL;
    }
    for (uint32_t i = 0; i < host.interface_count; i++) {
        if (host.interfaces[i].index == index) {
            strlcpy(name, host.interfaces[i].name, IF_NAMESIZE);
            return name;
        }
    }
    errno = ENXIO;
    return NULL;
}

struct name_list {
    struct if_nameindex entries[NET_INTERFACES + 1];
    struct net_host host;
};

struct if_nameindex *if_nameindex(void)
{
    struct name_list *list = calloc(1, sizeof *list);
    if (!list || __describe_host(&list->host) != 0) {
        free(list);
        return NULL;
    }
    for (uint32_t i = 0; i < list->host.interface_count; i++) {
        struct net_interface *interface = &list->host.interfaces[i];
        list->entries[i] =
            (struct if_nameindex){.if_index = interface->index, .if_name = interface->name};
    }
    return list->entries;
}

void if_freenameindex(struct if_nameindex *entries)
{
    free(entries);
}

union any_address {
    struct sockaddr general;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
};

struct entry {
    struct ifaddrs links;
    char name[IF_NAMESIZE];
    union any_address address, mask, broadcast;
};

static struct entry *append(struct entry *entries, size_t *count,
                            const struct net_interface *interface)
{
    struct entry *entry = &entries[*count];
    memcpy(entry->name, interface->name, sizeof entry->name);
    entry->links = (struct ifaddrs){.ifa_name = entry->name,
                                    .ifa_flags = interface->flags,
                                    .ifa_addr = &entry->address.general,
                                    .ifa_netmask = &entry->mask.general};
    if ((*count)++ > 0) {
        entry[-1].links.ifa_next = &entry->links;
    }
    return entry;
}

static void fill_ipv4(struct entry *entry, const struct net_interface *interface)
{
    struct sockaddr_in address = {.sin_family = AF_INET};
    entry->address.ipv4 = entry->mask.ipv4 = entry->broadcast.ipv4 = address;
    entry->address.ipv4.sin_addr.s_addr = interface->ipv4;
    entry->mask.ipv4.sin_addr.s_addr = interface->ipv4_mask;
    entry->broadcast.ipv4.sin_addr.s_addr =
        interface->ipv4 | (interface->flags & IFF_BROADCAST ? ~interface->ipv4_mask : 0);
    entry->links.ifa_broadaddr = &entry->broadcast.general;
}

static void fill_ipv6(struct entry *entry, const struct net_interface *interface, size_t number)
{
    struct sockaddr_in6 *address = &entry->address.ipv6;
    address->sin6_family = entry->mask.ipv6.sin6_family = AF_INET6;
    memcpy(&address->sin6_addr, interface->ipv6[number], sizeof address->sin6_addr);
    address->sin6_scope_id = IN6_IS_ADDR_LINKLOCAL(&address->sin6_addr) ? interface->index : 0;
    memset(&entry->mask.ipv6.sin6_addr, UINT8_MAX,
           interface->flags & IFF_LOOPBACK ? sizeof address->sin6_addr : PREFIX_BYTES);
}

int getifaddrs(struct ifaddrs **first)
{
    struct net_host host;
    struct entry *entries =
        calloc((size_t)NET_INTERFACES * (1 + NET_IPV6_ADDRESSES), sizeof *entries);
    if (!entries || __describe_host(&host) != 0) {
        free(entries);
        return -1;
    }
    size_t count = 0;
    for (uint32_t i = 0; i < host.interface_count; i++) {
        if (host.interfaces[i].ipv4 != 0) {
            fill_ipv4(append(entries, &count, &host.interfaces[i]), &host.interfaces[i]);
        }
    }
    for (uint32_t i = 0; i < host.interface_count; i++) {
        for (size_t number = 0; number < host.interfaces[i].ipv6_count; number++) {
            fill_ipv6(append(entries, &count, &host.interfaces[i]), &host.interfaces[i], number);
        }
    }
    *first = &entries->links; /* the loopback is always there */
    return 0;
}

void freeifaddrs(struct ifaddrs *first)
{
    free(first);
}

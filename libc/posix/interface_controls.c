/* The ioctls that ask about interfaces. As on Linux, the only addresses they know are of IPv4. */
#include "interfaces.h"
#include "probe.h"
#include "vfs_client.h"

#include <errno.h>
#include <net/if.h>
#include <netinet/in.h>
#include <pthread.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* The family of a hardware address. */
#define HARDWARE_ETHERNET 1
#define HARDWARE_LOOPBACK 772

static int describe_through(int descriptor, struct net_host *host)
{
    return getsockopt(descriptor, NET_LEVEL_HOST, 0, host, &(socklen_t){sizeof *host});
}

int __describe_host(struct net_host *host)
{
    int descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0) {
        return -1;
    }
    int result = describe_through(descriptor, host);
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    close(descriptor);
    pthread_setcancelstate(cancel_state, NULL);
    return result;
}

static void set_address(struct ifreq *request, uint32_t host)
{
    const struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {host}};
    memcpy(&request->ifr_addr, &address, sizeof address);
}

static int list_interfaces(const struct net_host *host, struct ifconf *list)
{
    if (!CAN_WRITE(list)) {
        return -EFAULT;
    }
    int size = 0;
    for (uint32_t i = 0; i < host->interface_count; i++) {
        const struct net_interface *interface = &host->interfaces[i];
        struct ifreq entry = {0};
        /* With no buffer, the caller only wants to know the size. */
        if (interface->ipv4 == 0 || (list->ifc_buf && size + (int)sizeof entry > list->ifc_len)) {
            continue;
        }
        if (list->ifc_buf) {
            if (!__can_write(list->ifc_buf + size, sizeof entry)) {
                return -EFAULT;
            }
            memcpy(entry.ifr_name, interface->name, sizeof entry.ifr_name);
            set_address(&entry, interface->ipv4);
            memcpy(list->ifc_buf + size, &entry, sizeof entry);
        }
        size += sizeof entry;
    }
    list->ifc_len = size;
    return 0;
}

static int answer(const struct net_interface *interface, unsigned long command,
                  struct ifreq *request)
{
    bool is_loopback = interface->flags & IFF_LOOPBACK;
    switch (command) {
    case SIOCGIFNAME:
        memcpy(request->ifr_name, interface->name, sizeof request->ifr_name);
        return 0;
    case SIOCGIFINDEX:
        request->ifr_ifindex = (int)interface->index;
        return 0;
    case SIOCGIFFLAGS:
        request->ifr_flags = (short)interface->flags;
        return 0;
    case SIOCGIFMTU:
        request->ifr_mtu = (int)interface->mtu;
        return 0;
    case SIOCGIFHWADDR:
        request->ifr_hwaddr =
            (struct sockaddr){.sa_family = is_loopback ? HARDWARE_LOOPBACK : HARDWARE_ETHERNET};
        memcpy(request->ifr_hwaddr.sa_data, interface->hardware, sizeof interface->hardware);
        return 0;
    case SIOCGIFADDR:
        set_address(request, interface->ipv4);
        break;
    case SIOCGIFNETMASK:
        set_address(request, interface->ipv4_mask);
        break;
    case SIOCGIFBRDADDR:
        set_address(request, is_loopback ? 0 : interface->ipv4 | ~interface->ipv4_mask);
        break;
    default:
        return -ENOTTY;
    }
    return interface->ipv4 != 0 ? 0 : -EADDRNOTAVAIL;
}

static int find_and_answer(const struct net_host *host, unsigned long command,
                           struct ifreq *request)
{
    if (!CAN_WRITE(request)) {
        return -EFAULT;
    }
    for (uint32_t i = 0; i < host->interface_count; i++) {
        const struct net_interface *interface = &host->interfaces[i];
        if (command == SIOCGIFNAME ? request->ifr_ifindex == (int)interface->index
                                   : strncmp(request->ifr_name, interface->name, IFNAMSIZ) == 0) {
            return answer(interface, command, request);
        }
    }
    return -ENODEV;
}

int __ask_about_interface(int descriptor, unsigned long command, void *argument)
{
    struct net_host host;
    if (describe_through(descriptor, &host) != 0) {
        if (errno == EBADF || errno == ENOTSOCK) {
            return (int)__vfs_result(errno == EBADF ? -EBADF : -ENOTTY);
        }
        /* It is a local socket, which net doesn't know. */
        if (__describe_host(&host) != 0) {
            return -1;
        }
    }
    return (int)__vfs_result(command == SIOCGIFCONF ? list_interfaces(&host, argument)
                                                    : find_and_answer(&host, command, argument));
}

/* Prints each address of each interface, and the name servers. It asks nobody but net. */
#include <arpa/inet.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <resolv.h>
#include <stdio.h>

int main(void)
{
    struct ifaddrs *first = NULL;
    if (getifaddrs(&first) != 0 || res_init() != 0) {
        perror("describe_host");
        return 1;
    }
    for (const struct ifaddrs *entry = first; entry; entry = entry->ifa_next) {
        char host[NI_MAXHOST] = "?";
        socklen_t size = entry->ifa_addr->sa_family == AF_INET ? sizeof(struct sockaddr_in)
                                                               : sizeof(struct sockaddr_in6);
        (void)getnameinfo(entry->ifa_addr, size, host, sizeof host, NULL, 0, NI_NUMERICHOST);
        printf("%s %s\n", entry->ifa_name, host);
    }
    freeifaddrs(first);
    for (int i = 0; i < _res.nscount; i++) {
        printf("nameserver %s\n", inet_ntoa(_res.nsaddr_list[i].sin_addr));
    }
    return 0;
}

/* IPv6, sockets of both families, the rest of 127.0.0.0/8, and interfaces. */
#include "sockets.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/tcp.h>

static const char *text_of(const struct sockaddr *address)
{
    static char text[INET6_ADDRSTRLEN];
    const union address *either = (const union address *)address;
    const void *number = address->sa_family == AF_INET ? (const void *)&either->ipv4.sin_addr
                                                       : &either->ipv6.sin6_addr;
    return inet_ntop(address->sa_family, number, text, sizeof text);
}

static const char *name_of(int socket, int (*ask)(int, struct sockaddr *, socklen_t *))
{
    union address address;
    CHECK_EQUAL(ask(socket, &address.general, &(socklen_t){sizeof address}), 0);
    return text_of(&address.general);
}

static int ipv6_socket(int type, bool is_only)
{
    int made = socket(AF_INET6, type, 0);
    set_option(made, IPPROTO_IPV6, IPV6_V6ONLY, is_only);
    return made;
}

static int listener_at(const char *host)
{
    int listener = socket_at(SOCK_STREAM, host, 0);
    CHECK_EQUAL(listen(listener, BACKLOG), 0);
    return listener;
}

TEST(a_stream_runs_over_ipv6)
{
    int listener = listener_at("::1");
    int client = socket(AF_INET6, SOCK_STREAM, 0);
    CHECK_STRING(name_of(client, getsockname), "::");
    CHECK_EQUAL(connect_at(client, "::", port_of(listener)), 0);
    union address peer;
    socklen_t size = sizeof(struct sockaddr_storage);
    int server = accept(listener, (struct sockaddr *)&(struct sockaddr_storage){0}, &size);
    CHECK_EQUAL(size, sizeof peer.ipv6);
    CHECK_EQUAL(getpeername(server, &peer.general, &size), 0);
    CHECK(ntohs(peer.ipv6.sin6_port) == port_of(client) && peer.ipv6.sin6_scope_id == 0);
    CHECK_STRING(name_of(client, getpeername), "::1");
    expect_pattern(server, saturate(client));
    uint16_t port = port_of(listener);
    close(listener);
    CHECK_FAILS(connect_at(socket(AF_INET6, SOCK_STREAM, 0), "::1", port), ECONNREFUSED);
}

TEST(one_listener_serves_both_families)
{
    int listener = listener_at("::");
    CHECK_EQUAL(option_of(listener, IPPROTO_IPV6, IPV6_V6ONLY), 0);
    struct pair pair = pair_through(listener);
    CHECK_STRING(name_of(pair.server, getpeername), "::ffff:127.0.0.1");
    CHECK_EQUAL(option_of(pair.server, SOL_SOCKET, SO_DOMAIN), AF_INET6);
    CHECK_EQUAL(connect_at(socket(AF_INET6, SOCK_STREAM, 0), "::1", port_of(listener)), 0);
    CHECK_STRING(name_of(accept(listener, NULL, NULL), getsockname), "::1");

    int mapped = socket(AF_INET6, SOCK_STREAM, 0);
    CHECK_EQUAL(connect_at(mapped, "::ffff:127.0.0.1", port_of(new_listener())), 0);
    CHECK_STRING(name_of(mapped, getsockname), "::ffff:127.0.0.1");
}

static void check_sharing(int type)
{
    uint16_t port = port_of(socket_at(type, "::", 0));
    CHECK_FAILS(bind_at(new_socket(type), "127.0.0.1", port), EADDRINUSE);
    CHECK_FAILS(bind_at(ipv6_socket(type, true), "::1", port), EADDRINUSE);

    port = port_of(socket_at(type, "0.0.0.0", 0));
    CHECK_FAILS(bind_at(ipv6_socket(type, false), "::", port), EADDRINUSE);
    CHECK_FAILS(bind_at(ipv6_socket(type, false), "::ffff:127.0.0.1", port), EADDRINUSE);
    int only = ipv6_socket(type, true);
    CHECK_EQUAL(bind_at(only, "::", port), 0);
    CHECK_FAILS(setsockopt(only, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int)), EINVAL);
    CHECK_FAILS(bind_at(ipv6_socket(type, false), "::", port_of(socket_at(type, "::1", 0))),
                EADDRINUSE);
}

TEST(the_families_share_a_port_only_with_v6only)
{
    check_sharing(SOCK_STREAM);
    check_sharing(SOCK_DGRAM);
    int listener = ipv6_socket(SOCK_STREAM, true);
    CHECK_EQUAL(listen(listener, BACKLOG), 0);
    CHECK_FAILS(connect_to(new_socket(SOCK_STREAM), port_of(listener)), ECONNREFUSED);
    CHECK_FAILS(connect_at(ipv6_socket(SOCK_STREAM, true), "::ffff:127.0.0.1", 1), ENETUNREACH);
    CHECK_FAILS(bind_at(ipv6_socket(SOCK_STREAM, true), "::ffff:127.0.0.1", 0), EINVAL);
}

TEST(one_datagram_socket_answers_both_families_and_refusals_are_heard)
{
    static const char *const hosts[] = {"::1", "127.0.0.1", "127.8.9.10"};
    static const char *const senders[] = {"::1", "::ffff:127.0.0.1", "::ffff:127.8.9.10"};
    for (size_t i = 0; i < sizeof hosts / sizeof hosts[0]; i++) {
        int server = socket_at(SOCK_DGRAM, "::", 0);
        int client = socket_at(SOCK_DGRAM, hosts[i], 0);
        union address address = address_at(hosts[i], port_of(server));
        CHECK_EQUAL(sendto(client, "?", 1, 0, &address.general, sizeof address), 1);
        CHECK_EQUAL(recvfrom(server, NULL, 0, 0, &address.general, &(socklen_t){sizeof address}),
                    0);
        CHECK_STRING(text_of(&address.general), senders[i]);
        CHECK_EQUAL(connect(server, &address.general, sizeof address), 0);
        say(server, "!");
        hear(client, "!");
        close(client);
        say(server, "anybody?");
        CHECK_FAILS(read(server, &(char){0}, 1), ECONNREFUSED);
    }
}

TEST(all_of_network_127_is_this_host)
{
    int listener = listener_at("127.1.2.3");
    int client = new_socket(SOCK_STREAM);
    CHECK_FAILS(connect_to(new_socket(SOCK_STREAM), port_of(listener)), ECONNREFUSED);
    CHECK_EQUAL(connect_at(client, "127.1.2.3", port_of(listener)), 0);
    CHECK_STRING(name_of(client, getsockname), "127.0.0.1");
    say(accept(listener, NULL, NULL), "here");
    hear(client, "here");
}

TEST(a_bad_address_is_refused_and_a_short_buffer_gets_what_fits)
{
    int own = socket(AF_INET6, SOCK_STREAM, 0);
    union address address = address_at("fe80::1", 0);
    CHECK_FAILS(bind(own, &address.general, sizeof address.ipv4), EINVAL);
    CHECK_FAILS(bind(own, &address.general, sizeof address), EINVAL);
    address.ipv6.sin6_scope_id = 257;
    CHECK_FAILS(bind(ipv6_socket(SOCK_STREAM, false), &address.general, sizeof address), ENODEV);
    CHECK_FAILS(bind_at(own, "2001:db8::1", 0), EADDRNOTAVAIL);
    CHECK_FAILS(bind_at(own, "127.0.0.1", 0), EAFNOSUPPORT);
    CHECK_FAILS(connect_at(new_socket(SOCK_STREAM), "::1", 1), EAFNOSUPPORT);
    CHECK_FAILS(connect_at(own, "::2", 1), ENETUNREACH);

    address = address_at("::9", 0);
    socklen_t size = sizeof address.ipv4;
    CHECK_EQUAL(getsockname(socket_at(SOCK_DGRAM, "::1", 0), &address.general, &size), 0);
    CHECK(size == sizeof address.ipv6 && address.ipv6.sin6_port != 0);
    CHECK_STRING(text_of(&address.general), "::9");
}

TEST(options_tell_and_limit)
{
    enum {
        SEGMENT = 200
    };
    int client = socket(AF_INET6, SOCK_STREAM, 0);
    CHECK_EQUAL(option_of(client, SOL_SOCKET, SO_PROTOCOL), IPPROTO_TCP);
    set_option(client, IPPROTO_IPV6, IPV6_UNICAST_HOPS, 7);
    CHECK_EQUAL(option_of(client, IPPROTO_IPV6, IPV6_UNICAST_HOPS), 7);
    set_option(client, IPPROTO_IPV6, IPV6_UNICAST_HOPS, -1);
    CHECK_EQUAL(option_of(client, IPPROTO_IPV6, IPV6_UNICAST_HOPS), 64);
    CHECK_FAILS(setsockopt(client, IPPROTO_IPV6, IPV6_TCLASS, &(int){256}, sizeof(int)), EINVAL);
    CHECK_FAILS(
        setsockopt(new_socket(SOCK_STREAM), IPPROTO_IPV6, IPV6_V6ONLY, &(int){1}, sizeof(int)),
        ENOPROTOOPT);
    CHECK_FAILS(setsockopt(client, IPPROTO_TCP, TCP_MAXSEG, &(int){1}, sizeof(int)), EINVAL);
    set_option(client, IPPROTO_TCP, TCP_MAXSEG, SEGMENT);
    int listener = listener_at("::1");
    CHECK_EQUAL(connect_at(client, "::1", port_of(listener)), 0);
    CHECK(option_of(client, IPPROTO_TCP, TCP_MAXSEG) <= SEGMENT);
    expect_pattern(accept(listener, NULL, NULL), saturate(client));
}

TEST(the_loopback_is_an_interface)
{
    char name[IF_NAMESIZE];
    CHECK_EQUAL(if_nametoindex("lo"), 1);
    CHECK_STRING(if_indextoname(1, name), "lo");
    CHECK(if_nametoindex("absent") == 0 && errno == ENODEV);
    CHECK(!if_indextoname(99, name) && errno == ENXIO);
    struct if_nameindex *names = if_nameindex();
    CHECK(names[0].if_index == 1 && strcmp(names[0].if_name, "lo") == 0);
    if_freenameindex(names);

    char text[256] = "";
    struct ifaddrs *first = NULL;
    CHECK_EQUAL(getifaddrs(&first), 0);
    for (const struct ifaddrs *entry = first; entry; entry = entry->ifa_next) {
        if ((entry->ifa_flags & IFF_LOOPBACK) && entry->ifa_netmask) {
            size_t length = strlen(text);
            length +=
                (size_t)sprintf(text + length, "%s %s/", entry->ifa_name, text_of(entry->ifa_addr));
            (void)sprintf(text + length, "%s;", text_of(entry->ifa_netmask));
        }
    }
    freeifaddrs(first);
    CHECK_STRING(text, "lo 127.0.0.1/255.0.0.0;lo ::1/ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff;");
}

TEST(a_socket_answers_questions_about_interfaces)
{
    int own = new_socket(SOCK_DGRAM);
    struct ifreq request = {.ifr_name = "lo"};
    CHECK(ioctl(own, SIOCGIFFLAGS, &request) == 0 && (request.ifr_flags & IFF_LOOPBACK));
    CHECK_EQUAL(ioctl(own, SIOCGIFNETMASK, &request), 0);
    CHECK_STRING(text_of(&request.ifr_netmask), "255.0.0.0");
    CHECK_FAILS(ioctl(own, SIOCGIFMTU, &(struct ifreq){.ifr_name = "absent"}), ENODEV);
    CHECK_FAILS(ioctl(own, SIOCGIFMTU, NULL), EFAULT);
    int ends[2];
    CHECK_EQUAL(pipe(ends), 0);
    CHECK_FAILS(ioctl(ends[0], SIOCGIFMTU, &request), ENOTTY);

    struct ifconf list = {.ifc_len = 0};
    CHECK(ioctl(own, SIOCGIFCONF, &list) == 0 && list.ifc_len == sizeof request);
    list.ifc_req = &request;
    CHECK_EQUAL(ioctl(own, SIOCGIFCONF, &list), 0);
    CHECK_STRING(text_of(&request.ifr_addr), "127.0.0.1");
}

#ifdef __riffle__

TEST(the_largest_ipv6_datagram_fits)
{
    enum {
        LARGEST = 65487
    };
    static char bytes[LARGEST + 1];
    int own = socket_at(SOCK_DGRAM, "::1", 0);
    CHECK_EQUAL(connect_at(own, "::1", port_of(own)), 0);
    CHECK_FAILS(write(own, bytes, LARGEST + 1), EMSGSIZE);
    CHECK_EQUAL(write(own, bytes, LARGEST), LARGEST);
    CHECK_EQUAL(read(own, bytes, sizeof bytes), LARGEST);
}

#endif

/* Addresses and ports by name, from the files of the root image. It has no name server. */
#include "test/check.h"

#include <arpa/inet.h>
#include <netdb.h>

/* As "host port type", for each result. */
static const char *look_up(const char *name, const char *service, int type, int flags)
{
    static char text[128];
    struct addrinfo *results = NULL;
    const struct addrinfo hints = {.ai_socktype = type, .ai_flags = flags};
    int error = getaddrinfo(name, service, &hints, &results);
    if (error) {
        return gai_strerror(error);
    }
    int length = 0;
    for (const struct addrinfo *result = results; result; result = result->ai_next) {
        char host[NI_MAXHOST];
        char port[NI_MAXSERV];
        CHECK_EQUAL(getnameinfo(result->ai_addr, result->ai_addrlen, host, sizeof host, port,
                                sizeof port, NI_NUMERICHOST | NI_NUMERICSERV),
                    0);
        length +=
            snprintf(text + length, sizeof text - (size_t)length, "%s %s %d;",
                     result->ai_canonname ? result->ai_canonname : host, port, result->ai_socktype);
    }
    freeaddrinfo(results);
    return text;
}

TEST(getaddrinfo_knows_numbers_and_the_files)
{
    CHECK_STRING(look_up("10.1", "81", 0, 0), "10.0.0.1 81 1;10.0.0.1 81 2;");
    CHECK_STRING(look_up("LocalHost", "www", 0, 0), "::1 80 1;127.0.0.1 80 1;");
    CHECK_STRING(look_up("riffle", NULL, SOCK_DGRAM, AI_CANONNAME), "localhost 0 2;");
    CHECK_STRING(look_up(NULL, "7", SOCK_STREAM, AI_PASSIVE), "0.0.0.0 7 1;:: 7 1;");
    CHECK_STRING(look_up("unlisted", "7", 0, 0), gai_strerror(EAI_NONAME));
    CHECK_STRING(look_up("localhost", "7", 0, AI_NUMERICHOST), gai_strerror(EAI_NONAME));
    CHECK_STRING(look_up("localhost", "65536", 0, 0), gai_strerror(EAI_SERVICE));
    CHECK_STRING(look_up("localhost", "http", SOCK_DGRAM, 0), gai_strerror(EAI_SERVICE));
    CHECK_STRING(look_up("localhost", NULL, SOCK_RDM, 0), gai_strerror(EAI_SOCKTYPE));
}

TEST(ipv6_numbers_may_have_a_scope)
{
    CHECK_STRING(look_up("2001:DB8:0::1", "7", SOCK_STREAM, 0), "2001:db8::1 7 1;");
    CHECK_STRING(look_up("fe80::1%lo", "7", SOCK_STREAM, 0), "fe80::1%lo 7 1;");
    CHECK_STRING(look_up("fe80::1%1", "7", SOCK_STREAM, 0), "fe80::1%lo 7 1;");
    CHECK_STRING(look_up("fe80::1%77", "7", SOCK_STREAM, 0), "fe80::1%77 7 1;");
    CHECK_STRING(look_up("fe80::1%absent", "7", SOCK_STREAM, 0), gai_strerror(EAI_NONAME));
}

TEST(a_family_is_kept_to_unless_mapping_is_allowed)
{
    struct addrinfo hints = {.ai_family = AF_INET6, .ai_socktype = SOCK_STREAM};
    struct addrinfo *results = NULL;
    CHECK_EQUAL(getaddrinfo("10.0.0.1", NULL, &hints, &results), EAI_ADDRFAMILY);
    hints.ai_flags = AI_V4MAPPED;
    CHECK_EQUAL(getaddrinfo("riffle", NULL, &hints, &results), 0);
    char host[NI_MAXHOST];
    CHECK_EQUAL(getnameinfo(results->ai_addr, results->ai_addrlen, host, sizeof host, NULL, 0,
                            NI_NUMERICHOST),
                0);
    CHECK_STRING(host, "::ffff:127.0.0.1");
    CHECK_EQUAL(getnameinfo(results->ai_addr, results->ai_addrlen, host, sizeof host, NULL, 0, 0),
                0);
    CHECK_STRING(host, "localhost");
    freeaddrinfo(results);
}

TEST(getnameinfo_goes_the_other_way)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(80)};
    const struct sockaddr *general = (struct sockaddr *)&address;
    char host[16];
    char service[8];
    CHECK_EQUAL(inet_pton(AF_INET, "127.0.0.1", &address.sin_addr), 1);
    CHECK_EQUAL(getnameinfo(general, sizeof address, host, 16, service, 8, 0), 0);
    CHECK(strcmp(host, "localhost") == 0 && strcmp(service, "http") == 0);
    CHECK_EQUAL(getnameinfo(general, sizeof address, host, 9, NULL, 0, 0), EAI_OVERFLOW);
    address.sin_addr.s_addr = inet_addr("10.0.2.15");
    CHECK_EQUAL(getnameinfo(general, sizeof address, host, 16, service, 8, NI_DGRAM), 0);
    CHECK(strcmp(host, "10.0.2.15") == 0 && strcmp(service, "80") == 0);
    CHECK_EQUAL(getnameinfo(general, sizeof address, host, 16, NULL, 0, NI_NAMEREQD), EAI_NONAME);
}

TEST(the_older_calls_read_the_same_files)
{
    const struct hostent *host = gethostbyname("riffle");
    CHECK(host && strcmp(host->h_name, "localhost") == 0 && host->h_aliases[1] == NULL);
    host = gethostbyaddr(host->h_addr, sizeof(struct in_addr), AF_INET);
    CHECK(host && strcmp(host->h_aliases[0], "riffle") == 0);
    CHECK(!gethostbyname("unlisted") && h_errno == HOST_NOT_FOUND);
    const struct servent *service = getservbyname("domain", "udp");
    CHECK(service && service->s_port == htons(53) && strcmp(service->s_proto, "udp") == 0);
    service = getservbyport(htons(25), NULL);
    CHECK(service && strcmp(service->s_aliases[0], "mail") == 0);
}

/* Each buffer is a heap object, so a write past it would be reported. */
TEST(the_reentrant_calls_keep_to_a_buffer_of_any_size)
{
    struct hostent host;
    struct hostent *found_host = NULL;
    struct servent service;
    struct servent *found_service = NULL;
    for (size_t size = 1; !found_host || !found_service; size += 7) {
        char *buffer = malloc(size + 1);
        int error = 0;
        int result = gethostbyname2_r("ip6-loopback", AF_INET6, &host, buffer + 1, size,
                                      &found_host, &error);
        CHECK(found_host ? result == 0 : result == ERANGE && error == NETDB_INTERNAL);
        CHECK(!found_host || (strcmp(host.h_name, "localhost") == 0 && !host.h_addr_list[1] &&
                              IN6_ARE_ADDR_EQUAL(host.h_addr, &in6addr_loopback)));
        result = getservbyname_r("www", NULL, &service, buffer + 1, size, &found_service);
        CHECK_EQUAL(result, found_service ? 0 : ERANGE);
        CHECK(!found_service ||
              (service.s_port == htons(80) && strcmp(service.s_proto, "tcp") == 0));
        free(buffer);
    }
}

TEST(networks_have_names_too)
{
    const struct netent *network = getnetbyname("LoopBack");
    CHECK(network && network->n_net == 0x7f000000 && network->n_addrtype == AF_INET);
    network = getnetbyaddr(0xa9fe0000, AF_INET);
    CHECK(network && strcmp(network->n_name, "link-local") == 0);
    CHECK(!getnetbyname("unlisted"));
    CHECK_STRING(getnetent()->n_name, "default");
    CHECK_STRING(getnetent()->n_name, "loopback");
    setnetent(0);
    CHECK_STRING(getnetent()->n_name, "default");
}

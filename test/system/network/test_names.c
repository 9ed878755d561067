/* Addresses and ports by name, from the /etc/hosts and /etc/services of the root image. */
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
        const struct sockaddr_in *address = (const struct sockaddr_in *)result->ai_addr;
        length +=
            snprintf(text + length, sizeof text - (size_t)length, "%s %d %d;",
                     result->ai_canonname ? result->ai_canonname : inet_ntoa(address->sin_addr),
                     ntohs(address->sin_port), result->ai_socktype);
    }
    freeaddrinfo(results);
    return text;
}

TEST(getaddrinfo_knows_numbers_and_the_files)
{
    CHECK_STRING(look_up("10.1", "81", 0, 0), "10.0.0.1 81 1;10.0.0.1 81 2;");
    CHECK_STRING(look_up("LocalHost", "www", 0, 0), "127.0.0.1 80 1;");
    CHECK_STRING(look_up("riffle", NULL, SOCK_DGRAM, AI_CANONNAME), "localhost 0 2;");
    CHECK_STRING(look_up(NULL, "7", SOCK_STREAM, AI_PASSIVE), "0.0.0.0 7 1;");
    CHECK_STRING(look_up("unlisted", "7", 0, 0), gai_strerror(EAI_NONAME));
    CHECK_STRING(look_up("localhost", "7", 0, AI_NUMERICHOST), gai_strerror(EAI_NONAME));
    CHECK_STRING(look_up("localhost", "65536", 0, 0), gai_strerror(EAI_SERVICE));
    CHECK_STRING(look_up("localhost", "http", SOCK_DGRAM, 0), gai_strerror(EAI_SERVICE));
    CHECK_STRING(look_up("localhost", NULL, SOCK_RDM, 0), gai_strerror(EAI_SOCKTYPE));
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

/* DNS, against a name server that the test runs on the guest's own loopback. */
#include "sockets.h"

#include <netdb.h>
#include <resolv.h>

#define MESSAGE_BYTES   4096
#define MANY            40 /* addresses: more than fit in a datagram */
#define ANSWER_FLAGS    0x8180
#define TRUNCATED       0x0200
#define FIRST_NAME      (0xc000 | NS_HFIXEDSZ) /* a pointer to the question's */
#define ANSWER_COUNT_AT 6

struct reply {
    unsigned char bytes[MESSAGE_BYTES];
    unsigned char *end;
};

static int datagrams;
static int listener;
static pid_t server;

static void add_record(struct reply *reply, int type, const void *data, size_t size)
{
    NS_PUT16(FIRST_NAME, reply->end);
    NS_PUT16(type, reply->end);
    NS_PUT16(ns_c_in, reply->end);
    NS_PUT32(0, reply->end);
    NS_PUT16(size, reply->end);
    memcpy(reply->end, data, size);
    reply->end += size;
    reply->bytes[ANSWER_COUNT_AT + 1]++;
}

static void add_name(struct reply *reply, int type, const char *name)
{
    unsigned char packed[NS_MAXCDNAME];
    add_record(reply, type, packed, (size_t)dn_comp(name, packed, sizeof packed, NULL, NULL));
}

static void add_addresses(struct reply *reply, int type, int count)
{
    for (int i = 1; i <= count; i++) {
        const unsigned char ipv4[NS_INADDRSZ] = {192, 0, 2, (unsigned char)i};
        const unsigned char ipv6[NS_IN6ADDRSZ] = {0x20, 1, 0xd, 0xb8, [15] = (unsigned char)i};
        add_record(reply, type, type == ns_t_a ? ipv4 : ipv6,
                   type == ns_t_a ? sizeof ipv4 : sizeof ipv6);
    }
}

/* Returns the flags that it adds to the header. */
static int add_records(struct reply *reply, const char *name, int type, bool is_stream)
{
    if (strcmp(name, "www.example.test") == 0) {
        add_name(reply, ns_t_cname, "pump.example.test");
        add_addresses(reply, type, type == ns_t_a ? 2 : 1);
    } else if (strcmp(name, "many.test") == 0) {
        add_addresses(reply, type, is_stream ? MANY : 0);
        return is_stream ? 0 : TRUNCATED;
    } else if (strcmp(name, "1.2.0.192.in-addr.arpa") == 0 ||
               strstr(name, ".8.b.d.0.1.0.0.2.ip6.arpa")) {
        add_name(reply, ns_t_ptr, "pump.example.test");
    } else if (strcmp(name, "2.2.0.192.in-addr.arpa") == 0) {
        add_name(reply, ns_t_ptr, "a;b.test");
    } else if (strcmp(name, "cut.test") == 0 || strcmp(name, "3.2.0.192.in-addr.arpa") == 0) {
        add_addresses(reply, ns_t_a, 1);
        reply->end -= 2;
    } else if (strcmp(name, "4.2.0.192.in-addr.arpa") == 0) {
        unsigned char itself[NS_INT16SZ];
        ns_put16(0xc000 | (reply->end - reply->bytes + NS_INT16SZ + NS_RRFIXEDSZ), itself);
        add_record(reply, ns_t_ptr, itself, sizeof itself);
    } else if (strcmp(name, "broken.test") == 0) {
        return ns_r_servfail;
    } else if (strcmp(name, "empty.test") != 0) {
        return ns_r_nxdomain;
    }
    return 0;
}

/* Turns the query into its answer, and returns that one's size. */
static size_t answer(struct reply *reply, ssize_t query_size, bool is_stream)
{
    ns_msg query;
    ns_rr question;
    CHECK_EQUAL(ns_initparse(reply->bytes, (int)query_size, &query), 0);
    CHECK_EQUAL(ns_parserr(&query, ns_s_qd, 0, &question), 0);
    reply->end = reply->bytes + query_size;
    int flags = add_records(reply, ns_rr_name(question), ns_rr_type(question), is_stream);
    ns_put16(ANSWER_FLAGS | flags, reply->bytes + NS_INT16SZ);
    return (size_t)(reply->end - reply->bytes);
}

static void serve(void)
{
    struct pollfd polls[] = {{.fd = datagrams, .events = POLLIN},
                             {.fd = listener, .events = POLLIN}};
    struct reply reply;
    while (poll(polls, 2, FOREVER) > 0) {
        if (polls[0].revents) {
            union address client;
            socklen_t size = sizeof client;
            ssize_t query =
                recvfrom(datagrams, reply.bytes, NS_PACKETSZ, 0, &client.general, &size);
            CHECK(sendto(datagrams, reply.bytes, answer(&reply, query, false), 0, &client.general,
                         size) > 0);
            continue;
        }
        int client = accept(listener, NULL, NULL);
        uint16_t size = 0;
        CHECK_EQUAL(recv(client, &size, sizeof size, MSG_WAITALL), sizeof size);
        size = htons(answer(&reply, recv(client, reply.bytes, ntohs(size), MSG_WAITALL), true));
        CHECK(write(client, &size, sizeof size) > 0 && write(client, reply.bytes, ntohs(size)) > 0);
        close(client);
    }
}

static void stop_server(void)
{
    unlink(_PATH_RESCONF);
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
}

/* The file is as a Windows editor would save it. Each test has an address of its own. */
static void start_server(const char *host, const char *settings)
{
    datagrams = socket_at(SOCK_DGRAM, host, NS_DEFAULTPORT);
    listener = socket(address_at(host, 0).general.sa_family, SOCK_STREAM, 0);
    set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
    CHECK(bind_at(listener, host, NS_DEFAULTPORT) == 0 && listen(listener, BACKLOG) == 0);
    server = spawn(serve);
    CHECK_EQUAL(atexit(stop_server), 0);
    FILE *file = fopen(_PATH_RESCONF, "w");
    CHECK(fprintf(file, "\xef\xbb\xbfnameserver %s ; ours\r\noptions timeout:60\r\n%s", host,
                  settings) > 0);
    CHECK_EQUAL(fclose(file), 0);
}

/* The canonical name and the addresses; or the error. */
static const char *look_up(const char *name, int family)
{
    static char text[MESSAGE_BYTES];
    const struct addrinfo hints = {
        .ai_family = family, .ai_socktype = SOCK_STREAM, .ai_flags = AI_CANONNAME};
    struct addrinfo *results = NULL;
    int error = getaddrinfo(name, NULL, &hints, &results);
    if (error) {
        return gai_strerror(error);
    }
    char *end = stpcpy(text, results->ai_canonname);
    for (const struct addrinfo *result = results; result; result = result->ai_next) {
        *end++ = ' ';
        CHECK_EQUAL(getnameinfo(result->ai_addr, result->ai_addrlen, end, INET6_ADDRSTRLEN, NULL, 0,
                                NI_NUMERICHOST),
                    0);
        end += strlen(end);
    }
    freeaddrinfo(results);
    return text;
}

static const char *name_of(const char *host)
{
    static char name[NI_MAXHOST];
    union address address = address_at(host, 0);
    CHECK_EQUAL(getnameinfo(&address.general, sizeof address, name, sizeof name, NULL, 0, 0), 0);
    return name;
}

TEST(a_name_has_addresses_of_both_families)
{
    start_server("127.0.0.51", "search other.test example.test");
    CHECK_STRING(look_up("www.example.test", AF_UNSPEC),
                 "pump.example.test 2001:db8::1 192.0.2.1 192.0.2.2");
    CHECK_STRING(look_up("www", AF_INET), "pump.example.test 192.0.2.1 192.0.2.2");
    CHECK_STRING(look_up("www.", AF_INET), gai_strerror(EAI_NONAME));
    CHECK_STRING(look_up("empty.test", AF_UNSPEC), gai_strerror(EAI_NODATA));
    CHECK_STRING(look_up("riffle", AF_UNSPEC), "localhost 127.0.0.1");
    const struct hostent *host = gethostbyname("www");
    CHECK(host && strcmp(host->h_name, "pump.example.test") == 0 &&
          strcmp(host->h_aliases[0], "www") == 0);
    CHECK(host->h_addr_list[1] && !host->h_addr_list[2]);

    unsigned char bytes[NS_PACKETSZ];
    ns_msg message;
    int size = res_search("www", ns_c_in, ns_t_a, bytes, sizeof bytes);
    CHECK(ns_initparse(bytes, size, &message) == 0 && ns_msg_count(message, ns_s_an) == 3);
    CHECK(res_query("www", ns_c_in, ns_t_a, bytes, sizeof bytes) < 0 && h_errno == HOST_NOT_FOUND);
    CHECK(res_init() == 0 && _res.nscount == 1 && strcmp(_res.dnsrch[1], "example.test") == 0);
}

TEST(a_long_answer_comes_by_tcp_from_a_server_on_ipv6)
{
    start_server("::1", "");
    const struct hostent *host = gethostbyname("many.test");
    CHECK(host && host->h_addr_list[MANY - 1] && !host->h_addr_list[MANY]);
}

TEST(an_address_has_a_name_only_if_the_answer_is_sound)
{
    start_server("127.0.0.52", "");
    CHECK_STRING(name_of("192.0.2.1"), "pump.example.test");
    CHECK_STRING(name_of("::ffff:192.0.2.1"), "pump.example.test");
    CHECK_STRING(name_of("2001:db8::1"), "pump.example.test");
    CHECK_STRING(name_of("192.0.2.2"), "192.0.2.2");
    CHECK_STRING(name_of("192.0.2.3"), "192.0.2.3");
    CHECK_STRING(name_of("192.0.2.4"), "192.0.2.4");
    CHECK(!gethostbyaddr(&(in_addr_t){inet_addr("192.0.2.5")}, NS_INADDRSZ, AF_INET));
    CHECK_EQUAL(h_errno, HOST_NOT_FOUND);
    CHECK_STRING(look_up("cut.test", AF_INET), gai_strerror(EAI_NODATA));
}

TEST(a_failing_server_is_a_temporary_failure)
{
    start_server("127.0.0.53", "options timeout:0 attempts:0");
    CHECK_STRING(look_up("broken.test", AF_INET), gai_strerror(EAI_AGAIN));
}

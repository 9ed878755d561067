/* getaddrinfo and getnameinfo, for IPv4. A host has one address, and a result for each type. */
#include "name_files.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KNOWN_ADDRESS_FLAGS                                                                        \
    (AI_PASSIVE | AI_CANONNAME | AI_NUMERICHOST | AI_V4MAPPED | AI_ALL | AI_ADDRCONFIG |           \
     AI_NUMERICSERV)
#define KNOWN_NAME_FLAGS (NI_NUMERICHOST | NI_NUMERICSERV | NI_NOFQDN | NI_NAMEREQD | NI_DGRAM)

struct transport {
    int type;
    int protocol;
    const char *name;
};

static const struct transport transports[] = {
    {.type = SOCK_STREAM, .protocol = IPPROTO_TCP, .name = "tcp"},
    {.type = SOCK_DGRAM, .protocol = IPPROTO_UDP, .name = "udp"},
};

/* Each is one allocation, so that any tail of a list can be freed. */
struct result {
    struct addrinfo info;
    struct sockaddr_in address;
    char canonical_name[];
};

/* Sets the record's host, and its first name. */
static bool resolve_host(struct name_record *record, const char *name, int flags)
{
    record->names[0] = (char *)name;
    if (!name) {
        record->host.s_addr = htonl(flags & AI_PASSIVE ? INADDR_ANY : INADDR_LOOPBACK);
        return true;
    }
    return inet_aton(name, &record->host) ||
           (!(flags & AI_NUMERICHOST) && __find_host(record, name, (struct in_addr){0}));
}

static bool resolve_service(const char *name, const struct transport *transport, in_port_t *port)
{
    struct name_record record;
    *port = 0;
    if (!name || __parse_port(name, port)) {
        return true;
    }
    if (!__find_service(&record, name, 0, transport->name)) {
        return false;
    }
    *port = record.port;
    return true;
}

static struct addrinfo *new_result(const struct transport *transport, struct in_addr host,
                                   in_port_t port, const char *canonical_name)
{
    size_t name_size = canonical_name ? strlen(canonical_name) + 1 : 0;
    struct result *result = malloc(sizeof *result + name_size);
    if (!result) {
        return NULL;
    }
    result->address =
        (struct sockaddr_in){.sin_family = AF_INET, .sin_port = port, .sin_addr = host};
    result->info = (struct addrinfo){.ai_family = AF_INET,
                                     .ai_socktype = transport->type,
                                     .ai_protocol = transport->protocol,
                                     .ai_addrlen = sizeof result->address,
                                     .ai_addr = (struct sockaddr *)&result->address};
    if (canonical_name) {
        result->info.ai_canonname = memcpy(result->canonical_name, canonical_name, name_size);
    }
    return &result->info;
}

static int list_results(const struct name_record *host, const char *service,
                        const struct addrinfo *hints, struct addrinfo **first)
{
    int error = EAI_SOCKTYPE;
    struct addrinfo **end = first;
    *first = NULL;
    for (size_t i = 0; i < sizeof transports / sizeof transports[0]; i++) {
        const struct transport *transport = &transports[i];
        if ((hints->ai_socktype && hints->ai_socktype != transport->type) ||
            (hints->ai_protocol && hints->ai_protocol != transport->protocol)) {
            continue;
        }
        in_port_t port = 0;
        if (!resolve_service(service, transport, &port)) {
            error = EAI_SERVICE;
            continue;
        }
        bool is_named = !*first && (hints->ai_flags & AI_CANONNAME);
        *end = new_result(transport, host->host, port, is_named ? host->names[0] : NULL);
        if (!*end) {
            freeaddrinfo(*first);
            return EAI_MEMORY;
        }
        end = &(*end)->ai_next;
    }
    return *first ? 0 : error;
}

int getaddrinfo(const char *restrict name, const char *restrict service,
                const struct addrinfo *restrict hints, struct addrinfo **restrict results)
{
    const struct addrinfo wanted = hints ? *hints : (struct addrinfo){.ai_family = AF_UNSPEC};
    if ((wanted.ai_flags & ~KNOWN_ADDRESS_FLAGS) || (!name && (wanted.ai_flags & AI_CANONNAME))) {
        return EAI_BADFLAGS;
    }
    if (wanted.ai_family != AF_UNSPEC && wanted.ai_family != AF_INET) {
        return EAI_FAMILY;
    }
    in_port_t port = 0;
    struct name_record host;
    if ((!name && !service) ||
        (service && (wanted.ai_flags & AI_NUMERICSERV) && !__parse_port(service, &port)) ||
        !resolve_host(&host, name, wanted.ai_flags)) {
        return EAI_NONAME;
    }
    return list_results(&host, service, &wanted, results);
}

void freeaddrinfo(struct addrinfo *results)
{
    while (results) {
        struct addrinfo *next = results->ai_next;
        free(results);
        results = next;
    }
}

static int name_host(struct in_addr host, int flags, char *text, socklen_t size)
{
    struct name_record record;
    if (!(flags & NI_NUMERICHOST) && __find_host(&record, NULL, host)) {
        return strlcpy(text, record.names[0], size) < size ? 0 : EAI_OVERFLOW;
    }
    if (flags & NI_NAMEREQD) {
        return EAI_NONAME;
    }
    return inet_ntop(AF_INET, &host, text, size) ? 0 : EAI_OVERFLOW;
}

static int name_service(in_port_t port, int flags, char *text, socklen_t size)
{
    struct name_record record;
    bool is_named = !(flags & NI_NUMERICSERV) &&
                    __find_service(&record, NULL, port, flags & NI_DGRAM ? "udp" : "tcp");
    size_t length = is_named ? strlcpy(text, record.names[0], size)
                             : (size_t)snprintf(text, size, "%u", (unsigned)ntohs(port));
    return length < size ? 0 : EAI_OVERFLOW;
}

int getnameinfo(const struct sockaddr *restrict address, socklen_t size, char *restrict host,
                socklen_t host_size, char *restrict service, socklen_t service_size, int flags)
{
    const struct sockaddr_in *internet = (const struct sockaddr_in *)address;
    if (flags & ~KNOWN_NAME_FLAGS) {
        return EAI_BADFLAGS;
    }
    if (size < sizeof *internet || address->sa_family != AF_INET) {
        return EAI_FAMILY;
    }
    int error = host && host_size > 0 ? name_host(internet->sin_addr, flags, host, host_size) : 0;
    if (!error && service && service_size > 0) {
        error = name_service(internet->sin_port, flags, service, service_size);
    }
    return error;
}

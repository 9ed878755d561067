/* getaddrinfo and getnameinfo. Each address of a host has a result for each type of socket. */
#include "name_files.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KNOWN_ADDRESS_FLAGS                                                                        \
    (AI_PASSIVE | AI_CANONNAME | AI_NUMERICHOST | AI_V4MAPPED | AI_ALL | AI_ADDRCONFIG |           \
     AI_NUMERICSERV)
#define KNOWN_NAME_FLAGS                                                                           \
    (NI_NUMERICHOST | NI_NUMERICSERV | NI_NOFQDN | NI_NAMEREQD | NI_DGRAM | NI_NUMERICSCOPE)

struct transport {
    int type;
    int protocol;
    const char *name;
};

static const struct transport transports[] = {
    {.type = SOCK_STREAM, .protocol = IPPROTO_TCP, .name = "tcp"},
    {.type = SOCK_DGRAM, .protocol = IPPROTO_UDP, .name = "udp"},
};

#define TRANSPORTS (sizeof transports / sizeof transports[0])

/* A transport that the caller will take, and its port there. */
struct service {
    const struct transport *transport;
    in_port_t port;
};

/* Each is one allocation, so that any tail of a list can be freed. */
struct result {
    struct addrinfo info;
    union {
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
    };
    char canonical_name[];
};

static bool resolve_port(const char *name, const struct transport *transport, in_port_t *port)
{
    struct service_record record;
    *port = 0;
    if (!name || name[0] == '\0' || __parse_port(name, port)) {
        return true;
    }
    if (!__find_service(&record, name, 0, transport->name)) {
        return false;
    }
    *port = record.port;
    return true;
}

/* Like the next, returns how many it found, or an error. */
static int resolve_services(struct service *found, const char *name, const struct addrinfo *hints)
{
    int error = EAI_SOCKTYPE;
    int count = 0;
    for (const struct transport *transport = transports; transport < transports + TRANSPORTS;
         transport++) {
        if ((!hints->ai_socktype || hints->ai_socktype == transport->type) &&
            (!hints->ai_protocol || hints->ai_protocol == transport->protocol)) {
            error = EAI_SERVICE;
            found[count].transport = transport;
            count += resolve_port(name, transport, &found[count].port);
        }
    }
    return count > 0 ? count : error;
}

static int resolve_hosts(struct address *found, char *canonical_name, const char *name,
                         const struct addrinfo *hints)
{
    int count = __lookup_name(found, canonical_name, name, hints->ai_family, hints->ai_flags);
    bool is_of_other_family = count == EAI_NODATA && __lookup_ipliteral(found, name, AF_UNSPEC) > 0;
    return is_of_other_family ? EAI_ADDRFAMILY : count;
}

static struct addrinfo *new_result(const struct address *host, struct service service,
                                   const char *canonical_name)
{
    size_t name_size = canonical_name ? strlen(canonical_name) + 1 : 0;
    struct result *result = calloc(1, sizeof *result + name_size);
    if (!result) {
        return NULL;
    }
    result->info = (struct addrinfo){.ai_family = host->family,
                                     .ai_socktype = service.transport->type,
                                     .ai_protocol = service.transport->protocol,
                                     .ai_addr = (struct sockaddr *)&result->ipv6};
    if (host->family == AF_INET) {
        result->info.ai_addrlen = sizeof result->ipv4;
        result->ipv4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = service.port};
        memcpy(&result->ipv4.sin_addr, host->addr, sizeof result->ipv4.sin_addr);
    } else {
        result->info.ai_addrlen = sizeof result->ipv6;
        result->ipv6 = (struct sockaddr_in6){
            .sin6_family = AF_INET6, .sin6_port = service.port, .sin6_scope_id = host->scopeid};
        memcpy(&result->ipv6.sin6_addr, host->addr, sizeof result->ipv6.sin6_addr);
    }
    if (canonical_name) {
        result->info.ai_canonname = memcpy(result->canonical_name, canonical_name, name_size);
    }
    return &result->info;
}

static int check_request(const char *name, const char *service, const struct addrinfo *hints)
{
    if ((hints->ai_flags & ~KNOWN_ADDRESS_FLAGS) || (!name && (hints->ai_flags & AI_CANONNAME))) {
        return EAI_BADFLAGS;
    }
    int family = hints->ai_family;
    if (family != AF_UNSPEC && family != AF_INET && family != AF_INET6) {
        return EAI_FAMILY;
    }
    in_port_t port = 0;
    bool lacks_number =
        service && (hints->ai_flags & AI_NUMERICSERV) && !__parse_port(service, &port);
    return (!name && !service) || lacks_number ? EAI_NONAME : 0;
}

int getaddrinfo(const char *restrict name, const char *restrict service,
                const struct addrinfo *restrict hints, struct addrinfo **restrict results)
{
    const struct addrinfo wanted = hints ? *hints : (struct addrinfo){.ai_family = AF_UNSPEC};
    struct service services[TRANSPORTS];
    int error = check_request(name, service, &wanted);
    int service_count = error ? error : resolve_services(services, service, &wanted);
    if (service_count < 0) {
        return service_count;
    }
    struct address hosts[MAXADDRS];
    char canonical_name[HOST_NAME_SIZE];
    int host_count = resolve_hosts(hosts, canonical_name, name, &wanted);
    if (host_count < 0) {
        return host_count;
    }
    struct addrinfo *first = NULL;
    struct addrinfo **end = &first;
    for (int i = 0; i < host_count * service_count; i++) {
        bool is_named = i == 0 && (wanted.ai_flags & AI_CANONNAME);
        *end = new_result(&hosts[i / service_count], services[i % service_count],
                          is_named ? canonical_name : NULL);
        if (!*end) {
            freeaddrinfo(first);
            return EAI_MEMORY;
        }
        end = &(*end)->ai_next;
    }
    *results = first;
    return 0;
}

void freeaddrinfo(struct addrinfo *results)
{
    while (results) {
        struct addrinfo *next = results->ai_next;
        free(results);
        results = next;
    }
}

/* As in "fe80::1%eth0". */
static int write_number(const struct address *host, int flags, char *text, socklen_t size)
{
    char number[INET6_ADDRSTRLEN];
    char interface[IF_NAMESIZE];
    struct in6_addr ipv6;
    memcpy(&ipv6, host->addr, sizeof ipv6);
    inet_ntop(host->family, host->addr, number, sizeof number);
    bool is_on_link = IN6_IS_ADDR_LINKLOCAL(&ipv6) || IN6_IS_ADDR_MC_LINKLOCAL(&ipv6);
    size_t length = 0;
    if (host->scopeid == 0) {
        length = strlcpy(text, number, size);
    } else if (is_on_link && !(flags & NI_NUMERICSCOPE) &&
               if_indextoname(host->scopeid, interface)) {
        length = (size_t)snprintf(text, size, "%s%%%s", number, interface);
    } else {
        length = (size_t)snprintf(text, size, "%s%%%u", number, host->scopeid);
    }
    return length < size ? 0 : EAI_OVERFLOW;
}

static int name_host(const struct address *host, int flags, char *text, socklen_t size)
{
    struct name_record record;
    int error = flags & NI_NUMERICHOST ? EAI_NONAME : __name_of_host(&record, *host);
    if (!error) {
        return strlcpy(text, record.names[0], size) < size ? 0 : EAI_OVERFLOW;
    }
    return flags & NI_NAMEREQD ? error : write_number(host, flags, text, size);
}

static int name_service(in_port_t port, int flags, char *text, socklen_t size)
{
    struct service_record record;
    bool is_named = !(flags & NI_NUMERICSERV) &&
                    __find_service(&record, NULL, port, flags & NI_DGRAM ? "udp" : "tcp");
    size_t length = is_named ? strlcpy(text, record.line.names[0], size)
                             : (size_t)snprintf(text, size, "%u", (unsigned)ntohs(port));
    return length < size ? 0 : EAI_OVERFLOW;
}

static bool take_apart(const struct sockaddr *address, socklen_t size, struct address *host,
                       in_port_t *port)
{
    const struct sockaddr_in *ipv4 = (const struct sockaddr_in *)address;
    const struct sockaddr_in6 *ipv6 = (const struct sockaddr_in6 *)address;
    if (address && size >= sizeof *ipv4 && address->sa_family == AF_INET) {
        *host = (struct address){.family = AF_INET};
        memcpy(host->addr, &ipv4->sin_addr, sizeof ipv4->sin_addr);
        *port = ipv4->sin_port;
        return true;
    }
    if (address && size >= sizeof *ipv6 && address->sa_family == AF_INET6) {
        *host = (struct address){.family = AF_INET6, .scopeid = ipv6->sin6_scope_id};
        memcpy(host->addr, &ipv6->sin6_addr, sizeof ipv6->sin6_addr);
        *port = ipv6->sin6_port;
        return true;
    }
    return false;
}

int getnameinfo(const struct sockaddr *restrict address, socklen_t size, char *restrict host,
                socklen_t host_size, char *restrict service, socklen_t service_size, int flags)
{
    struct address number;
    in_port_t port = 0;
    if (flags & ~KNOWN_NAME_FLAGS) {
        return EAI_BADFLAGS;
    }
    if (!take_apart(address, size, &number, &port)) {
        return EAI_FAMILY;
    }
    int error = host && host_size > 0 ? name_host(&number, flags, host, host_size) : 0;
    if (!error && service && service_size > 0) {
        error = name_service(port, flags, service, service_size);
    }
    return error;
}

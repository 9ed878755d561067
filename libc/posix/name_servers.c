/* Which name servers to ask, from /etc/resolv.conf or DHCP; and the questions that musl lacks. */
#include "interfaces.h"
#include "name_files.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define DEFAULT_SECONDS  5
#define DEFAULT_ATTEMPTS 2
#define MOST_SECONDS     60
#define MOST_ATTEMPTS    10
#define MOST_DOTS        15

#define ANSWER_BYTES 4096
#define NIBBLE_BITS  4
#define NIBBLE_MASK  0xf

static void take_option(const char *word, const char *prefix, unsigned *option, unsigned least,
                        unsigned most)
{
    size_t length = strlen(prefix);
    if (strncmp(word, prefix, length) == 0 && isdigit((unsigned char)word[length])) {
        unsigned long value = strtoul(word + length, NULL, 10);
        *option = (unsigned)MAX(least, MIN(value, most));
    }
}

/* Keywords and options that mean nothing here are passed over. */
static void take_line(const struct edited_file *file, char *line, struct resolvconf *settings,
                      char *search, size_t search_size)
{
    char *rest = NULL;
    line[strcspn(line, "#;")] = '\0';
    const char *keyword = strtok_r(line, NAME_BLANKS, &rest);
    const char *word = keyword ? strtok_r(NULL, NAME_BLANKS, &rest) : NULL;
    if (!word) {
        return;
    }
    if (strcmp(keyword, "nameserver") == 0 && settings->nns < MAXNS) {
        if (__lookup_ipliteral(&settings->ns[settings->nns], word, AF_UNSPEC) == 1) {
            settings->nns++;
        } else {
            __edited_report(file, "a name server needs an address, such as 10.0.2.3");
        }
    } else if (strcmp(keyword, "options") == 0) {
        for (; word; word = strtok_r(NULL, NAME_BLANKS, &rest)) {
            take_option(word, "ndots:", &settings->ndots, 0, MOST_DOTS);
            take_option(word, "attempts:", &settings->attempts, 1, MOST_ATTEMPTS);
            take_option(word, "timeout:", &settings->timeout, 1, MOST_SECONDS);
        }
    } else if (search && (strcmp(keyword, "search") == 0 || strcmp(keyword, "domain") == 0)) {
        size_t length = 0;
        for (; word && length + strlen(word) + 1 < search_size;
             word = strtok_r(NULL, NAME_BLANKS, &rest)) {
            length += (size_t)snprintf(search + length, search_size - length, "%s ", word);
        }
    }
}

static void add_servers_from_dhcp(struct resolvconf *settings)
{
    _Static_assert(NET_NAME_SERVERS <= MAXNS, "there is room for them all");
    struct net_host host;
    if (__describe_host(&host) != 0) {
        return;
    }
    for (size_t i = 0; i < NET_NAME_SERVERS; i++) {
        if (host.name_servers[i] != 0) {
            struct address *server = &settings->ns[settings->nns++];
            server->family = AF_INET;
            memcpy(server->addr, &host.name_servers[i], sizeof host.name_servers[i]);
        }
    }
}

int __get_resolv_conf(struct resolvconf *settings, char *search, size_t search_size)
{
    struct edited_file file = {.path = _PATH_RESCONF};
    *settings =
        (struct resolvconf){.attempts = DEFAULT_ATTEMPTS, .ndots = 1, .timeout = DEFAULT_SECONDS};
    if (search) {
        search[0] = '\0';
    }
    for (char *line; (line = __edited_next(&file)) != NULL;) {
        take_line(&file, line, settings, search, search_size);
    }
    __rewind_names(&file);
    if (settings->nns == 0) {
        add_servers_from_dhcp(settings);
    }
    if (settings->nns == 0) {
        errno = ECONNREFUSED;
        return -1;
    }
    return 0;
}

/* `_res` only tells a program the settings. Each look-up reads them afresh. */
int res_init(void)
{
    struct resolvconf settings;
    res_state state = &_res;
    *state = (struct __res_state){.options = RES_INIT | RES_DEFAULT};
    (void)__get_resolv_conf(&settings, state->defdname, sizeof state->defdname);
    state->retrans = (int)settings.timeout;
    state->retry = (int)settings.attempts;
    state->ndots = settings.ndots;
    for (unsigned i = 0; i < settings.nns; i++) {
        if (settings.ns[i].family == AF_INET) {
            struct sockaddr_in *server = &state->nsaddr_list[state->nscount++];
            server->sin_family = AF_INET;
            server->sin_port = htons(NS_DEFAULTPORT);
            memcpy(&server->sin_addr, settings.ns[i].addr, sizeof server->sin_addr);
        }
    }
    char *rest = NULL;
    for (size_t i = 0; i < MAXDNSRCH && (i == 0 || state->dnsrch[i - 1]); i++) {
        state->dnsrch[i] = strtok_r(i == 0 ? state->defdname : NULL, " ", &rest);
    }
    return 0;
}

int res_search(const char *name, int class, int type, unsigned char *answer, int room)
{
    struct resolvconf settings;
    char search[HOST_NAME_SIZE];
    unsigned dots = 0;
    const char *end = name;
    for (; *end != '\0'; end++) {
        dots += *end == '.';
    }
    if (__get_resolv_conf(&settings, search, sizeof search) == 0 && dots < settings.ndots &&
        end != name && end[-1] != '.') {
        char *rest = NULL;
        for (char *domain = strtok_r(search, " ", &rest); domain;
             domain = strtok_r(NULL, " ", &rest)) {
            h_errno = HOST_NOT_FOUND;
            int size = res_querydomain(name, domain, class, type, answer, room);
            if (size >= 0 || h_errno == TRY_AGAIN) {
                return size;
            }
        }
    }
    return res_query(name, class, type, answer, room);
}

static void spell_backwards(char *domain, const struct address *host)
{
    const uint8_t *bytes = host->addr;
    if (host->family == AF_INET) {
        (void)sprintf(domain, "%d.%d.%d.%d.in-addr.arpa", bytes[3], bytes[2], bytes[1], bytes[0]);
        return;
    }
    for (size_t i = sizeof host->addr; i-- > 0;) {
        domain += sprintf(domain, "%x.%x.", bytes[i] & NIBBLE_MASK, bytes[i] >> NIBBLE_BITS);
    }
    (void)sprintf(domain, "ip6.arpa");
}

/* Whoever has an address chooses its name, and programs put that in logs and commands. */
static bool is_harmless(const char *name)
{
    const char *end = name;
    while (isalnum((unsigned char)*end) || *end == '-' || *end == '_' || *end == '.') {
        end++;
    }
    struct address number;
    return *end == '\0' && end != name && name[0] != '-' &&
           __lookup_ipliteral(&number, name, AF_INET) == 0;
}

static int find_pointer(char *name, const unsigned char *answer, int size)
{
    ns_msg message;
    ns_rr record;
    if (ns_initparse(answer, size, &message) != 0) {
        return EAI_FAIL;
    }
    for (int i = 0; ns_parserr(&message, ns_s_an, i, &record) == 0; i++) {
        if (ns_rr_type(record) == ns_t_ptr &&
            dn_expand(answer, answer + size, ns_rr_rdata(record), name, HOST_NAME_SIZE) > 0 &&
            is_harmless(name)) {
            return 0;
        }
    }
    return EAI_NONAME;
}

int __ask_for_name(char *name, const struct address *host)
{
    struct resolvconf settings;
    if (__get_resolv_conf(&settings, NULL, 0) != 0) {
        return EAI_NONAME;
    }
    unsigned char query[NS_PACKETSZ];
    unsigned char answer[ANSWER_BYTES];
    spell_backwards(name, host);
    int query_size =
        res_mkquery(ns_o_query, name, ns_c_in, ns_t_ptr, NULL, 0, NULL, query, sizeof query);
    int size = 0;
    if (__res_msend_rc(1, &(const unsigned char *){query}, &query_size, &(unsigned char *){answer},
                       &size, sizeof answer, &settings) != 0) {
        return EAI_SYSTEM;
    }
    return size == 0 ? EAI_AGAIN : find_pointer(name, answer, MIN(size, ANSWER_BYTES));
}

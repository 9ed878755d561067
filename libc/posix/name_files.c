/* The two files, and the calls that return their lines. */
#include "name_files.h"
#include "edited_file.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define HOSTS_PATH    "/etc/hosts"
#define SERVICES_PATH "/etc/services"
#define BLANKS        " \t"

/* Which word of a line is not a name. */
#define HOST_NUMBER_WORD    0
#define SERVICE_NUMBER_WORD 1

int *__h_errno_location(void)
{
    static _Thread_local int error;
    return &error;
}

/* Of a line that is too long, only the whole words count. */
static void copy_words(char text[NAME_LINE_SIZE], const char *line)
{
    size_t length = strcspn(line, "#");
    if (length >= NAME_LINE_SIZE) {
        length = NAME_LINE_SIZE - 1;
        while (length > 0 && !strchr(BLANKS, line[length])) {
            length--;
        }
    }
    strlcpy(text, line, length + 1);
}

/* Goes to the next line that has a name and a number, and returns the number. */
static char *next_record(struct edited_file *file, struct name_record *record, size_t number_word)
{
    for (const char *line; (line = __edited_next(file)) != NULL;) {
        copy_words(record->text, line);
        char *number = NULL;
        char *rest = NULL;
        size_t count = 0;
        for (char *word = strtok_r(record->text, BLANKS, &rest); word && count < NAMES_A_LINE;
             word = strtok_r(NULL, BLANKS, &rest)) {
            if (!number && count == number_word) {
                number = word;
            } else {
                record->names[count++] = word;
            }
        }
        record->names[count] = NULL;
        if (number && count > 0) {
            return number;
        }
        __edited_report(file, "it needs both a name and a number");
    }
    return NULL;
}

static bool has_name(const struct name_record *record, const char *name,
                     int (*compare)(const char *, const char *))
{
    char *const *candidate = record->names;
    while (*candidate && compare(*candidate, name) != 0) {
        candidate++;
    }
    return *candidate != NULL;
}

bool __parse_port(const char *text, in_port_t *port)
{
    unsigned long number = strtoul(text, NULL, 10);
    *port = htons((uint16_t)number);
    return text[0] != '\0' && text[strspn(text, "0123456789")] == '\0' && number <= UINT16_MAX;
}

static bool parse_host(const struct edited_file *file, const char *number, struct in_addr *host)
{
    bool is_ipv6 = strchr(number, ':') != NULL; /* sound, but of no use here */
    return !is_ipv6 && (inet_pton(AF_INET, number, host) == 1 ||
                        __edited_report(file, "it must start with an address such as 10.0.2.2"));
}

static bool parse_service(const struct edited_file *file, struct name_record *record)
{
    const char *number = strsep(&record->protocol, "/");
    return (record->protocol && __parse_port(number, &record->port)) ||
           __edited_report(file, "its second word must be a port and a protocol, such as 80/tcp");
}

static void finish(struct edited_file *file)
{
    __edited_close(file);
    free(file->line);
}

bool __find_host(struct name_record *record, const char *name, struct in_addr host)
{
    struct edited_file file = {.path = HOSTS_PATH};
    bool found = false;
    for (char *number; !found && (number = next_record(&file, record, HOST_NUMBER_WORD));) {
        found = parse_host(&file, number, &record->host) &&
                (name ? has_name(record, name, strcasecmp) : record->host.s_addr == host.s_addr);
    }
    finish(&file);
    return found;
}

bool __find_service(struct name_record *record, const char *name, in_port_t port,
                    const char *protocol)
{
    struct edited_file file = {.path = SERVICES_PATH};
    bool found = false;
    while (!found && (record->protocol = next_record(&file, record, SERVICE_NUMBER_WORD))) {
        found = parse_service(&file, record) &&
                (!protocol || strcmp(protocol, record->protocol) == 0) &&
                (name ? has_name(record, name, strcmp) : record->port == port);
    }
    finish(&file);
    return found;
}

static struct name_record last_host;

static struct hostent *host_entry(bool found)
{
    static char *addresses[] = {(char *)&last_host.host, NULL};
    static struct hostent entry;
    if (!found) {
        h_errno = HOST_NOT_FOUND;
        return NULL;
    }
    entry = (struct hostent){.h_name = last_host.names[0],
                             .h_aliases = &last_host.names[1],
                             .h_addrtype = AF_INET,
                             .h_length = sizeof last_host.host,
                             .h_addr_list = addresses};
    return &entry;
}

struct hostent *gethostbyname(const char *name)
{
    /* The name may be one that the last call returned. */
    char wanted[NAME_LINE_SIZE];
    if (strlcpy(wanted, name, sizeof wanted) >= sizeof wanted) {
        return host_entry(false);
    }
    if (!inet_aton(wanted, &last_host.host)) {
        return host_entry(__find_host(&last_host, wanted, (struct in_addr){0}));
    }
    strlcpy(last_host.text, wanted, sizeof last_host.text);
    last_host.names[0] = last_host.text;
    last_host.names[1] = NULL;
    return host_entry(true);
}

struct hostent *gethostbyaddr(const void *address, socklen_t size, int family)
{
    struct in_addr host;
    if (family != AF_INET || size != sizeof host) {
        return host_entry(false);
    }
    memcpy(&host, address, sizeof host);
    return host_entry(__find_host(&last_host, NULL, host));
}

static struct edited_file listed_hosts = {.path = HOSTS_PATH};

struct hostent *gethostent(void)
{
    char *number;
    do {
        number = next_record(&listed_hosts, &last_host, HOST_NUMBER_WORD);
    } while (number && !parse_host(&listed_hosts, number, &last_host.host));
    return host_entry(number != NULL);
}

void endhostent(void)
{
    finish(&listed_hosts);
    listed_hosts = (struct edited_file){.path = HOSTS_PATH};
}

void sethostent(int)
{
    endhostent();
}

static struct name_record last_service;

static struct servent *service_entry(bool found)
{
    static struct servent entry;
    if (!found) {
        return NULL;
    }
    entry = (struct servent){.s_name = last_service.names[0],
                             .s_aliases = &last_service.names[1],
                             .s_port = last_service.port,
                             .s_proto = last_service.protocol};
    return &entry;
}

struct servent *getservbyname(const char *name, const char *protocol)
{
    return service_entry(__find_service(&last_service, name, 0, protocol));
}

struct servent *getservbyport(int port, const char *protocol)
{
    return service_entry(__find_service(&last_service, NULL, (in_port_t)port, protocol));
}

static struct edited_file listed_services = {.path = SERVICES_PATH};

struct servent *getservent(void)
{
    while ((last_service.protocol =
                next_record(&listed_services, &last_service, SERVICE_NUMBER_WORD))) {
        if (parse_service(&listed_services, &last_service)) {
            return service_entry(true);
        }
    }
    return NULL;
}

void endservent(void)
{
    finish(&listed_services);
    listed_services = (struct edited_file){.path = SERVICES_PATH};
}

void setservent(int)
{
    endservent();
}

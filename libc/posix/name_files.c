/* The two files, and the calls that return their lines. A line that is amiss is passed over. */
#include "name_files.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define HOSTS_PATH    "/etc/hosts"
#define SERVICES_PATH "/etc/services"
#define BLANKS        " \t\r\n"

/* Which word of a line is not a name. */
#define HOST_NUMBER_WORD    0
#define SERVICE_NUMBER_WORD 1

int h_errno;

static bool read_line(FILE *file, char text[NAME_LINE_SIZE])
{
    if (!fgets(text, NAME_LINE_SIZE, file)) {
        return false;
    }
    /* Of a line that is too long, only the whole words count. */
    if (!strchr(text, '\n') && !feof(file)) {
        size_t length = strlen(text);
        while (length > 0 && !strchr(BLANKS, text[length - 1])) {
            length--;
        }
        text[length] = '\0';
        for (int next = 0; next != '\n' && next != EOF;) {
            next = getc(file);
        }
    }
    text[strcspn(text, "#")] = '\0';
    return true;
}

/* Goes to the next line that has a name and a number, and returns the number. */
static char *next_record(FILE *file, struct name_record *record, size_t number_word)
{
    while (file && read_line(file, record->text)) {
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

bool __find_host(struct name_record *record, const char *name, struct in_addr host)
{
    FILE *file = fopen(HOSTS_PATH, "re");
    bool found = false;
    for (char *number; !found && (number = next_record(file, record, HOST_NUMBER_WORD));) {
        found = inet_pton(AF_INET, number, &record->host) == 1 &&
                (name ? has_name(record, name, strcasecmp) : record->host.s_addr == host.s_addr);
    }
    if (file) {
        (void)fclose(file);
    }
    return found;
}

bool __find_service(struct name_record *record, const char *name, in_port_t port,
                    const char *protocol)
{
    FILE *file = fopen(SERVICES_PATH, "re");
    bool found = false;
    while (!found && (record->protocol = next_record(file, record, SERVICE_NUMBER_WORD))) {
        const char *number = strsep(&record->protocol, "/");
        found = record->protocol && __parse_port(number, &record->port) &&
                (!protocol || strcmp(protocol, record->protocol) == 0) &&
                (name ? has_name(record, name, strcmp) : record->port == port);
    }
    if (file) {
        (void)fclose(file);
    }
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

static struct servent *service_entry(const char *name, in_port_t port, const char *protocol)
{
    static struct name_record record;
    static struct servent entry;
    if (!__find_service(&record, name, port, protocol)) {
        return NULL;
    }
    entry = (struct servent){.s_name = record.names[0],
                             .s_aliases = &record.names[1],
                             .s_port = record.port,
                             .s_proto = record.protocol};
    return &entry;
}

struct servent *getservbyname(const char *name, const char *protocol)
{
    return service_entry(name, 0, protocol);
}

struct servent *getservbyport(int port, const char *protocol)
{
    return service_entry(NULL, (in_port_t)port, protocol);
}

/* /etc/services, and the calls that return its lines. */
#include "name_files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define SERVICES_PATH "/etc/services"
#define NUMBER_WORD   1

bool __parse_port(const char *decimal, in_port_t *port)
{
    unsigned long number = strtoul(decimal, NULL, 10);
    *port = htons((uint16_t)number);
    return decimal[0] != '\0' && decimal[strspn(decimal, "0123456789")] == '\0' &&
           number <= UINT16_MAX;
}

static bool next_service(struct edited_file *file, struct service_record *record)
{
    while (__next_name_record(file, &record->line, NUMBER_WORD)) {
        record->protocol = record->line.number;
        const char *port = strsep(&record->protocol, "/");
        if (record->protocol && __parse_port(port, &record->port)) {
            return true;
        }
        __edited_report(file, "its second word must be a port and a protocol, such as 80/tcp");
    }
    return false;
}

bool __find_service(struct service_record *record, const char *name, in_port_t port,
                    const char *protocol)
{
    struct edited_file file = {.path = SERVICES_PATH};
    bool found = false;
    while (!found && next_service(&file, record)) {
        found = (!protocol || strcmp(protocol, record->protocol) == 0) &&
                (name ? __record_has_name(&record->line, name, strcmp) : record->port == port);
    }
    __rewind_names(&file);
    return found;
}

/* NULL if there is no room. */
static struct servent *fill(struct servent *entry, const struct service_record *record,
                            struct name_room room)
{
    char **names = __room_copy_names(&room, &record->line);
    char *protocol = __room_copy_text(&room, record->protocol);
    if (!protocol) {
        return NULL;
    }
    *entry = (struct servent){
        .s_name = names[0], .s_aliases = &names[1], .s_port = record->port, .s_proto = protocol};
    return entry;
}

static int look_up(const char *name, int port, const char *protocol, struct servent *entry,
                   struct name_room room, struct servent **result)
{
    struct service_record record;
    bool found = __find_service(&record, name, (in_port_t)port, protocol);
    *result = found ? fill(entry, &record, room) : NULL;
    return found && !*result ? ERANGE : 0;
}

int getservbyname_r(const char *name, const char *protocol, struct servent *entry, char *buffer,
                    size_t size, struct servent **result)
{
    return look_up(name, 0, protocol, entry, (struct name_room){.next = buffer, .left = size},
                   result);
}

int getservbyport_r(int port, const char *protocol, struct servent *entry, char *buffer,
                    size_t size, struct servent **result)
{
    return look_up(NULL, port, protocol, entry, (struct name_room){.next = buffer, .left = size},
                   result);
}

static struct servent *keep(const struct service_record *record)
{
    static struct servent entry;
    static char buffer[NAME_RECORD_ROOM];
    return fill(&entry, record, (struct name_room){.next = buffer, .left = sizeof buffer});
}

struct servent *getservbyname(const char *name, const char *protocol)
{
    struct service_record record;
    return __find_service(&record, name, 0, protocol) ? keep(&record) : NULL;
}

struct servent *getservbyport(int port, const char *protocol)
{
    struct service_record record;
    return __find_service(&record, NULL, (in_port_t)port, protocol) ? keep(&record) : NULL;
}

static struct edited_file listed = {.path = SERVICES_PATH};

struct servent *getservent(void)
{
    struct service_record record;
    return next_service(&listed, &record) ? keep(&record) : NULL;
}

void endservent(void)
{
    __rewind_names(&listed);
}

void setservent(int)
{
    __rewind_names(&listed);
}

/* /etc/networks, and the calls that return its lines. */
#include "name_files.h"

#include <arpa/inet.h>
#include <strings.h>

#define NETWORKS_PATH "/etc/networks"
#define NUMBER_WORD   1
#define ADDRESS_DOTS  3

/* Parts that are left out at the end are zero, so 127 is 127.0.0.0. */
static bool parse_network(const char *number, uint32_t *network)
{
    char whole[INET_ADDRSTRLEN];
    size_t length = strlcpy(whole, number, sizeof whole);
    struct in_addr address = {0};
    for (int added = 0; added <= ADDRESS_DOTS && length < sizeof whole; added++) {
        if (inet_pton(AF_INET, whole, &address) == 1) {
            *network = ntohl(address.s_addr);
            return true;
        }
        length = strlcat(whole, ".0", sizeof whole);
    }
    return false;
}

static struct netent *next_network(struct edited_file *file, struct name_record *record)
{
    static struct netent entry;
    while (__next_name_record(file, record, NUMBER_WORD)) {
        entry = (struct netent){
            .n_name = record->names[0], .n_aliases = &record->names[1], .n_addrtype = AF_INET};
        if (parse_network(record->number, &entry.n_net)) {
            return &entry;
        }
        __edited_report(file, "its second word must be a network, such as 10.0.2.0");
    }
    return NULL;
}

static struct name_record last_record;

static struct netent *find_network(const char *name, uint32_t network)
{
    struct edited_file file = {.path = NETWORKS_PATH};
    struct netent *entry = NULL;
    do {
        entry = next_network(&file, &last_record);
    } while (entry &&
             !(name ? __record_has_name(&last_record, name, strcasecmp) : entry->n_net == network));
    __rewind_names(&file);
    return entry;
}

struct netent *getnetbyname(const char *name)
{
    /* The name may be one that the last call returned. */
    char wanted[NAME_LINE_SIZE];
    return strlcpy(wanted, name, sizeof wanted) < sizeof wanted ? find_network(wanted, 0) : NULL;
}

struct netent *getnetbyaddr(uint32_t network, int family)
{
    return family == AF_INET || family == AF_UNSPEC ? find_network(NULL, network) : NULL;
}

static struct edited_file listed = {.path = NETWORKS_PATH};

struct netent *getnetent(void)
{
    return next_network(&listed, &last_record);
}

void endnetent(void)
{
    __rewind_names(&listed);
}

void setnetent(int)
{
    __rewind_names(&listed);
}

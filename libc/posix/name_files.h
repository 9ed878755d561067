/* Looking hosts up in /etc/hosts, and services in /etc/services. There is no DNS. */
#ifndef POSIX_NAME_FILES_H
#define POSIX_NAME_FILES_H

#include <netinet/in.h>
#include <stdbool.h>

#define NAME_LINE_SIZE 1024
#define NAMES_A_LINE   32

/* One line of either file. Its pointers are into `text`. */
struct name_record {
    char text[NAME_LINE_SIZE];
    char *names[NAMES_A_LINE + 1]; /* the official one, its aliases, and NULL */
    struct in_addr host;
    in_port_t port; /* in network order */
    char *protocol;
};

/* These find the first line with this name or, if `name` is NULL, this number. */
bool __find_host(struct name_record *record, const char *name, struct in_addr host);

/* `protocol` may be NULL, for any. */
bool __find_service(struct name_record *record, const char *name, in_port_t port,
                    const char *protocol);

/* Parses a decimal port into network order. */
bool __parse_port(const char *text, in_port_t *port);

#endif

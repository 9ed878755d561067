/* The lines of /etc/hosts, /etc/services and /etc/networks: each is a number and its names. */
#ifndef POSIX_NAME_FILES_H
#define POSIX_NAME_FILES_H

#include "edited_file.h"
#include "libc/musl/internal/lookup.h"

#include <stdbool.h>

#define NAME_LINE_SIZE 1024
#define NAMES_A_LINE   32
#define NAME_BLANKS    " \t"

/* Its pointers are into `text`. */
struct name_record {
    char text[NAME_LINE_SIZE];
    char *names[NAMES_A_LINE + 1]; /* the official one, its aliases, and NULL */
    char *number;
};

/* Goes to the next line that has both. `number_word` says which word is not a name. */
bool __next_name_record(struct edited_file *file, struct name_record *record, size_t number_word);
bool __record_has_name(const struct name_record *record, const char *name,
                       int (*compare)(const char *, const char *));

/* The next read starts from the top. */
void __rewind_names(struct edited_file *file);

/* What is left of the buffer that a caller gave for a result. */
struct name_room {
    char *next;
    size_t left;
    bool has_run_out; /* and then these return NULL */
};

/* Enough for any record, aligned. */
#define NAME_RECORD_ROOM (NAME_LINE_SIZE + (NAMES_A_LINE + 2) * sizeof(char *))

void *__room_take(struct name_room *room, size_t size, size_t alignment);
char *__room_copy_text(struct name_room *room, const char *text);
char **__room_copy_names(struct name_room *room, const struct name_record *record);

/* name_hosts.c: from /etc/hosts, or else from a name server. Zero, or an EAI_ error. */
int __name_of_host(struct name_record *record, struct address host);

/* name_servers.c: the same, from a name server. `name` has HOST_NAME_SIZE bytes. */
int __ask_for_name(char *name, const struct address *host);

/* name_services.c. Ports are in network order. */
struct service_record {
    struct name_record line;
    in_port_t port;
    char *protocol;
};

/* Finds the first with this name or, if that is NULL, this port. `protocol` may be NULL too. */
bool __find_service(struct service_record *record, const char *name, in_port_t port,
                    const char *protocol);
bool __parse_port(const char *decimal, in_port_t *port);

#endif

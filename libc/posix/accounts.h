/* Reading /etc/passwd and /etc/group, which have one record a line and colons between fields. */
#ifndef POSIX_ACCOUNTS_H
#define POSIX_ACCOUNTS_H

#include "edited_file.h"

#include <stdint.h>

#define ACCOUNT_NAME_FIELD  0
#define ACCOUNT_ID_FIELD    2
#define ACCOUNT_MOST_FIELDS 7

/* Memory that a caller lends for the strings of a result. */
struct account_space {
    char *next;
    size_t left;
};

struct account_reader {
    struct edited_file file;
    size_t field_count;
    size_t id_count;                   /* of the fields from ACCOUNT_ID_FIELD on */
    char *fields[ACCOUNT_MOST_FIELDS]; /* of the last record; they point into its line */
    uint32_t id;
};

/* Goes to the next record. A line with the wrong fields or a bad ID is no record. */
bool __account_next(struct account_reader *reader);

/* Goes to the next record with this name or, if `name` is NULL, this ID. */
bool __account_find(struct account_reader *reader, const char *name, uint32_t id);

bool __account_parse_id(const char *text, uint32_t *id);

/* These return NULL once the space has run out, and so does every later call. */
void *__account_reserve(struct account_space *space, size_t size, size_t alignment);
char *__account_copy(struct account_space *space, const char *text);

#endif

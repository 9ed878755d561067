/* The records behind <pwd.h> and <grp.h>. A damaged one is skipped, so it never has ID zero. */
#include "accounts.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DECIMAL 10

bool __account_parse_id(const char *text, uint32_t *id)
{
    char *end = NULL;
    unsigned long value = strtoul(text, &end, DECIMAL);
    *id = (uint32_t)value;
    return isdigit((unsigned char)text[0]) && *end == '\0' && value < UINT32_MAX;
}

static bool split_line(struct account_reader *reader, char *rest)
{
    for (size_t index = 0; index < reader->field_count; index++) {
        if (rest == NULL) {
            return __edited_report(&reader->file, "it has too few fields");
        }
        reader->fields[index] = __edited_trim(strsep(&rest, ":"));
    }
    if (rest != NULL) {
        return __edited_report(&reader->file, "it has too many fields");
    }
    for (size_t index = ACCOUNT_ID_FIELD + reader->id_count; index-- > ACCOUNT_ID_FIELD;) {
        if (!__account_parse_id(reader->fields[index], &reader->id)) {
            return __edited_report(&reader->file, "an ID is not a number below 4294967295");
        }
    }
    return true;
}

bool __account_next(struct account_reader *reader)
{
    for (char *line; (line = __edited_next(&reader->file)) != NULL;) {
        if (split_line(reader, line)) {
            return true;
        }
    }
    return false;
}

bool __account_find(struct account_reader *reader, const char *name, uint32_t id)
{
    while (__account_next(reader)) {
        if (name != NULL ? strcmp(reader->fields[ACCOUNT_NAME_FIELD], name) == 0
                         : reader->id == id) {
            return true;
        }
    }
    return false;
}

void *__account_reserve(struct account_space *space, size_t size, size_t alignment)
{
    size_t padding = -(uintptr_t)space->next % alignment;
    if (size + padding > space->left) {
        space->left = 0;
        return NULL;
    }
    char *start = space->next + padding;
    space->next = start + size;
    space->left -= size + padding;
    return start;
}

char *__account_copy(struct account_space *space, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = __account_reserve(space, size, 1);
    return copy == NULL ? NULL : memcpy(copy, text, size);
}

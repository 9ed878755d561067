/* The reader behind <pwd.h> and <grp.h>. A damaged line is skipped: it never becomes ID zero. */
#include "accounts.h"

#include <ctype.h>
#include <errno.h>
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

static bool split_line(struct account_reader *reader)
{
    char *rest = reader->line;
    rest[strcspn(rest, "\n")] = '\0';
    for (size_t index = 0; index < reader->field_count; index++) {
        reader->fields[index] = strsep(&rest, ":");
        if (reader->fields[index] == NULL) {
            return false;
        }
    }
    return rest == NULL && __account_parse_id(reader->fields[ACCOUNT_ID_FIELD], &reader->id);
}

bool __account_next(struct account_reader *reader)
{
    if (reader->file == NULL) {
        reader->file = fopen(reader->path, "re");
    }
    if (reader->file == NULL) {
        reader->error = errno;
        return false;
    }
    while (__getline(&reader->line, &reader->capacity, reader->file) >= 0) {
        if (split_line(reader)) {
            return true;
        }
    }
    reader->error = feof(reader->file) ? 0 : errno;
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

void __account_close(struct account_reader *reader)
{
    if (reader->file != NULL) {
        (void)fclose(reader->file);
        reader->file = NULL;
    }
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

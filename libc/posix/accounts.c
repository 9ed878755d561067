/*
 * The reader behind <pwd.h> and <grp.h>. A byte order mark, CRLF, blanks around a field, blank
 * lines and `#` comments change nothing. A damaged line is skipped, so it never becomes ID zero,
 * and the first that a program meets is reported.
 */
#include "accounts.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DECIMAL         10
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool __account_parse_id(const char *text, uint32_t *id)
{
    char *end = NULL;
    unsigned long value = strtoul(text, &end, DECIMAL);
    *id = (uint32_t)value;
    return isdigit((unsigned char)text[0]) && *end == '\0' && value < UINT32_MAX;
}

static char *trim(char *text)
{
    while (isspace((unsigned char)*text)) {
        text++;
    }
    for (size_t length = strlen(text); length > 0 && isspace((unsigned char)text[length - 1]);) {
        text[--length] = '\0';
    }
    return text;
}

/* Always false. */
static bool report(const struct account_reader *reader, const char *cause)
{
    static bool has_reported;
    if (!has_reported) {
        has_reported = true;
        (void)fprintf(stderr, "%s:%lu: ignored this line: %s\n", reader->path, reader->line_number,
                      cause);
    }
    return false;
}

static bool split_line(struct account_reader *reader, size_t length)
{
    char *rest = reader->line;
    if (strlen(rest) < length) {
        return report(reader, "it has a NUL byte, so save the file as UTF-8");
    }
    if (strncmp(rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        rest += strlen(BYTE_ORDER_MARK);
    }
    rest = trim(rest);
    if (strchr(rest, '\r') != NULL) {
        return report(reader, "it has a carriage return inside, so save the file with LF or CRLF");
    }
    if (*rest == '\0' || *rest == '#') {
        return false;
    }
    for (size_t index = 0; index < reader->field_count; index++) {
        if (rest == NULL) {
            return report(reader, "it has too few fields");
        }
        reader->fields[index] = trim(strsep(&rest, ":"));
    }
    if (rest != NULL) {
        return report(reader, "it has too many fields");
    }
    for (size_t index = ACCOUNT_ID_FIELD + reader->id_count; index-- > ACCOUNT_ID_FIELD;) {
        if (!__account_parse_id(reader->fields[index], &reader->id)) {
            return report(reader, "an ID is not a number below 4294967295");
        }
    }
    return true;
}

bool __account_next(struct account_reader *reader)
{
    if (reader->file == NULL) {
        reader->file = fopen(reader->path, "re");
        reader->line_number = 0;
    }
    if (reader->file == NULL) {
        reader->error = errno;
        return false;
    }
    for (ssize_t length;
         (length = __getline(&reader->line, &reader->capacity, reader->file)) >= 0;) {
        reader->line_number++;
        if (split_line(reader, (size_t)length)) {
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

/*
 * The lines of a file that people edit. A byte order mark, CRLF, blanks around a line, blank lines
 * and comment lines change nothing. A damaged line is skipped, and a program's first is reported.
 */
#ifndef POSIX_EDITED_FILE_H
#define POSIX_EDITED_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct edited_file {
    const char *path;
    unsigned long line_number;
    FILE *stream; /* opened by the first read */
    char *line;   /* the caller frees it */
    size_t capacity;
    int error; /* why the last read found nothing; zero at the end of the file */
};

static inline char *skip_byte_order_mark(char *text)
{
    const size_t length = strlen(BYTE_ORDER_MARK);
    return strncmp(text, BYTE_ORDER_MARK, length) == 0 ? text + length : text;
}

/* Returns the next line that says something, which lies in `line`; or NULL. */
char *__edited_next(struct edited_file *file);

/* Tells why the last line is skipped. Always false. */
bool __edited_report(const struct edited_file *file, const char *cause);

/* Closes the stream, but keeps the last line. */
void __edited_close(struct edited_file *file);

char *__edited_trim(char *text);

#endif

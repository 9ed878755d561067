/* The reader of lines behind <pwd.h>, <grp.h> and <netdb.h>. */
#include "edited_file.h"

#include <ctype.h>
#include <errno.h>

char *__edited_trim(char *text)
{
    while (isspace((unsigned char)*text)) {
        text++;
    }
    for (size_t length = strlen(text); length > 0 && isspace((unsigned char)text[length - 1]);) {
        text[--length] = '\0';
    }
    return text;
}

bool __edited_report(const struct edited_file *file, const char *cause)
{
    static bool has_reported;
    if (!has_reported) {
        has_reported = true;
        (void)fprintf(stderr, "%s:%lu: ignored this line: %s\n", file->path, file->line_number,
                      cause);
    }
    return false;
}

static char *content_of_line(const struct edited_file *file, size_t length)
{
    if (strlen(file->line) < length) {
        __edited_report(file, "it has a NUL byte, so save the file as UTF-8");
        return NULL;
    }
    char *text = __edited_trim(skip_byte_order_mark(file->line));
    if (strchr(text, '\r') != NULL) {
        __edited_report(file, "it has a carriage return inside, so save the file with LF or CRLF");
        return NULL;
    }
    return *text == '\0' || *text == '#' ? NULL : text;
}

char *__edited_next(struct edited_file *file)
{
    if (file->stream == NULL) {
        file->stream = fopen(file->path, "re");
        file->line_number = 0;
    }
    if (file->stream == NULL) {
        file->error = errno;
        return NULL;
    }
    for (ssize_t length; (length = getline(&file->line, &file->capacity, file->stream)) >= 0;) {
        file->line_number++;
        char *text = content_of_line(file, (size_t)length);
        if (text != NULL) {
            return text;
        }
    }
    file->error = feof(file->stream) ? 0 : errno;
    return NULL;
}

void __edited_close(struct edited_file *file)
{
    if (file->stream != NULL) {
        (void)fclose(file->stream);
        file->stream = NULL;
    }
}

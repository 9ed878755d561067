#include <riffle/component.h>
#include <riffle/format.h>

#define LINE_SIZE 200

void component_log(const char *format, ...)
{
    char line[LINE_SIZE];
    va_list arguments;

    va_start(arguments, format);
    kernel_log(line, format_text_list(line, sizeof line, format, arguments));
    va_end(arguments);
}

void component_abort(const char *format, ...)
{
    char reason[MOVE_REASON_SIZE];
    va_list arguments;

    va_start(arguments, format);
    size_t length = format_text_list(reason, sizeof reason, format, arguments);
    va_end(arguments);
    for (;;) {
        kernel_abort(reason, length);
    }
}

#include "kernel/log.h"
#include "kernel/arch/x86_64/clock.h"
#include "kernel/arch/x86_64/machine.h"
#include "kernel/calls.h"
#include "kernel/memory/copy.h"
#include "kernel/process/component.h"
#include <riffle/format.h>

#define LINE_SIZE 256

static char history[LOG_BYTES];
static uint64_t history_size; /* of all that was ever logged */

static void remember(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        history[history_size++ % LOG_BYTES] = text[i];
    }
}

void log_line(const char *name, const char *format, ...)
{
    char line[LINE_SIZE];
    uint64_t now_ms = clock_now() / NS_PER_MS;
    size_t length =
        format_text(line, sizeof line, "[%4lu.%03lu] %s: ", now_ms / 1000, now_ms % 1000, name);
    va_list arguments;

    va_start(arguments, format);
    length += format_text_list(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    line[length] = '\n';
    machine_log(line, length + 1);
    remember(line, length + 1);
}

int64_t serve_kernel_log_read(struct process *, virtual_t address)
{
    uint64_t newer = history_size % LOG_BYTES;
    uint64_t older = history_size < LOG_BYTES ? 0 : LOG_BYTES - newer;

    int result = copy_out(address, history + newer, older);
    if (result == 0) {
        result = copy_out(address + older, history, newer);
    }
    return result != 0 ? result : (int64_t)(older + newer);
}

int64_t serve_kernel_log(struct process *process, virtual_t address, size_t length)
{
    char text[LINE_SIZE];

    length = smaller(length, sizeof text);
    int result = copy_in(text, address, length);
    if (result != 0) {
        return result;
    }
    /* So that nobody can forge another's line, or a panic. */
    for (uint64_t i = 0; i < length; i++) {
        if ((unsigned char)text[i] < ' ') {
            text[i] = ' ';
        }
    }
    log_line(process->component->name, "%.*s", (int)length, text);
    return 0;
}

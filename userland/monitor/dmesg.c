/* Prints what the kernel has kept of the system log. */
#include "userland/common/manager.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments)
{
    static char text[LOG_BYTES];
    (void)count;
    offer_help(++arguments,
               "usage: dmesg\nPrints the last 64 KiB of the system log. Needs root.\n");
    expect_end(arguments);

    int64_t size = kernel_log_read(text);
    if (size < 0) {
        fail(EXIT_FAILURE, "%s", size == -EPERM ? "only root may" : strerror((int)-size));
    }
    /* Once the log has wrapped, its first line is only the end of one. */
    const char *newline = size == LOG_BYTES ? memchr(text, '\n', LOG_BYTES) : NULL;
    size_t skipped = newline == NULL ? 0 : (size_t)(newline + 1 - text);
    fwrite(text + skipped, 1, (size_t)size - skipped, stdout);
    return finish_output(EXIT_SUCCESS);
}

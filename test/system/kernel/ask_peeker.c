/* ask_peeker WAY: prints whether the component could read, was refused, or crashed. */
#include "test/migrate/peeker.h"

#include <riffle/service.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments)
{
    static const char *const ways[] = {"code", "metadata", "copy", "inspection", "keys", "view"};
    char byte;
    struct message message = {.type = PEEK_CODE, .buffers = {buffer_out(&byte, sizeof byte)}};

    while (count == 2 && strcmp(arguments[1], ways[message.type - PEEK_CODE]) != 0) {
        message.type++;
    }
    int64_t result = ipc_call((endpoint_t)service_look_up("peeker"), &message);
    if (result < 0) {
        puts("crashed");
    } else {
        puts(result == 1 ? "read" : "refused");
    }
    return 0;
}

/* ask_stray own|aim|read|map|claim [ADDRESS]: prints the test driver's answer. */
#include "test/devices/stray.h"

#include <riffle/service.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments)
{
    static const char *const names[] = {[STRAY_OWN] = "own",
                                        [STRAY_AIM] = "aim",
                                        [STRAY_READ] = "read",
                                        [STRAY_MAP] = "map",
                                        [STRAY_CLAIM] = "claim"};
    int64_t endpoint = service_look_up("stray");

    for (uint32_t type = 0; count > 1 && endpoint >= 0 && type < STRAY_REQUEST_COUNT; type++) {
        if (strcmp(arguments[1], names[type]) == 0) {
            struct message message = {.type = type};
            message.payload.words[0] = count > 2 ? strtoul(arguments[2], NULL, 0) : 0;
            int64_t result = ipc_call((endpoint_t)endpoint, &message);
            if (result < 0) {
                puts(result == -EOWNERDEAD ? "died" : strerror((int)-result));
            } else {
                printf("%ld\n", result);
            }
            return 0;
        }
    }
    return 1;
}

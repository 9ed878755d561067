/* ask_cases moves|crash|hang...: sends each request to the test component, and prints its answer.
 */
#include "test/migrate/cases.h"

#include <riffle/service.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments)
{
    int64_t endpoint = service_look_up("cases");

    for (int i = 1; i < count && endpoint >= 0; i++) {
        struct message message = {.type = strcmp(arguments[i], "crash") == 0  ? CASES_CRASH
                                          : strcmp(arguments[i], "hang") == 0 ? CASES_HANG
                                                                              : CASES_COUNT_MOVES};
        int64_t result = ipc_call((endpoint_t)endpoint, &message);

        if (result == -EOWNERDEAD) {
            puts("died");
        } else {
            printf("%ld\n", result);
        }
    }
    return endpoint < 0;
}

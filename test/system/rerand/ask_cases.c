/* ask_cases REQUEST...: sends each to the test component, and prints its answer. */
#include "test/migrate/cases.h"

#include <riffle/service.h>
#include <stdio.h>
#include <string.h>

static uint32_t request_named(const char *name)
{
    static const char *const names[] = {[CASES_CRASH] = "crash",
                                        [CASES_HANG] = "hang",
                                        [CASES_OVERFLOW] = "overflow",
                                        [CASES_DOUBLE_FREE] = "double-free"};

    for (uint32_t request = CASES_CRASH; request <= CASES_DOUBLE_FREE; request++) {
        if (strcmp(name, names[request]) == 0) {
            return request;
        }
    }
    return CASES_COUNT_MOVES;
}

int main(int count, char **arguments)
{
    int64_t endpoint = service_look_up("cases");

    for (int i = 1; i < count && endpoint >= 0; i++) {
        struct message message = {.type = request_named(arguments[i])};
        int64_t result = ipc_call((endpoint_t)endpoint, &message);

        if (result == -EOWNERDEAD) {
            puts("died");
        } else {
            printf("%ld\n", result);
        }
    }
    return endpoint < 0;
}

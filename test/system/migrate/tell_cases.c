/* tell_cases plant KIND ARRAY | reveal | supply NUMBER | supplied: prints the answer. */
#include "test/migrate/cases.h"

#include <riffle/service.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments)
{
    static const char *const names[] = {"plant", "reveal", "supply", "supplied"};
    struct message message = {.type = CASES_PLANT};

    while (strcmp(arguments[1], names[message.type - CASES_PLANT]) != 0) {
        message.type++;
    }
    bool reveals = message.type == CASES_REVEAL;
    for (int i = 2; i < count; i++) {
        message.payload.words[i - 2] = strtoul(arguments[i], NULL, 0);
    }
    int64_t result = ipc_call((endpoint_t)service_look_up("cases"), &message);
    printf("%lu\n", reveals ? message.payload.words[0] : (uint64_t)result);
    return result < 0;
}

/* ask_toiler work|call-for-ever|hoard|churn|audit: prints whether the test component lived to
 * answer. */
#include "test/migrate/toiler.h"

#include <riffle/service.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments)
{
    static const char *const names[] = {[TOILER_WORK] = "work",
                                        [TOILER_CALL_FOR_EVER] = "call-for-ever",
                                        [TOILER_HOARD] = "hoard",
                                        [TOILER_CHURN] = "churn",
                                        [TOILER_AUDIT] = "audit"};
    int64_t endpoint = service_look_up("toiler");

    for (uint32_t type = 0; count == 2 && endpoint >= 0 && type < TOILER_REQUEST_COUNT; type++) {
        if (strcmp(arguments[1], names[type]) == 0) {
            puts(ipc_call((endpoint_t)endpoint, &(struct message){.type = type}) == 0 ? "done"
                                                                                      : "died");
            return 0;
        }
    }
    return 1;
}

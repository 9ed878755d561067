/*
 * keep_moving COUNT NAME...
 * Makes so many moves, going round the names, and stops at the first that rolls back. It outranks
 * the load, so that gets the gap between two moves and no more.
 */
#include "interfaces/protocols/rm.h"

#include <err.h>
#include <riffle/ipc.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GAP_US     3000
#define FIRST_NAME 2

int main(int count, char **arguments)
{
    const struct sched_param priority = {.sched_priority = sched_get_priority_min(SCHED_FIFO)};

    if (count <= FIRST_NAME || sched_setscheduler(0, SCHED_FIFO, &priority) == -1) {
        errx(2, "needs root, a count and names");
    }
    for (long done = 0, total = strtol(arguments[1], NULL, 0); done < total; done++) {
        const char *name = arguments[FIRST_NAME + (done % (count - FIRST_NAME))];
        struct rm_order order = {0};
        struct rm_move move = {0};
        strlcpy(order.service.name, name, sizeof order.service.name);
        int64_t result = ask_rm_move(ENDPOINT_RM, order, buffer_out(&move, sizeof move));
        if (result != 0 || !move.is_committed) {
            errx(1, "move %ld, of %s, gave %ld: %s", done, name, result, move.reason);
        }
        usleep(GAP_US);
    }
    return 0;
}

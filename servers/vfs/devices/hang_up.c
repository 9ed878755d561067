#include "hang_up.h"

#include <riffle/component.h>
#include <signal.h>
#include <stdlib.h>

struct hang_up {
    struct hang_up *next;
    struct pm_signal_group target; /* with the next signal to send */
};

static struct hang_up *first;
static struct hang_up *last;

struct hang_up *hang_up_reserve(void)
{
    struct hang_up *reserved = malloc(sizeof *reserved);
    return reserved;
}

void hang_up(struct hang_up *reserved, struct pm_signal_group target)
{
    *reserved = (struct hang_up){.target = target};
    reserved->target.signal = SIGHUP;
    *(last ? &last->next : &first) = reserved;
    last = reserved;
    hang_up_send_waiting();
}

void hang_up_send_waiting(void)
{
    while (first && ipc_send(ENDPOINT_PM, MESSAGE_OF(pm_signal_group_call(first->target))) == 0) {
        if (first->target.signal == SIGHUP) {
            first->target.signal = SIGCONT;
            continue;
        }
        struct hang_up *sent = first;
        first = sent->next;
        last = first ? last : NULL;
        free(sent);
    }
}

#include "hang_up.h"

#include "interfaces/protocols/pm.h"

#include <errno.h>
#include <riffle/component.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>

struct waiting_hang_up {
    struct waiting_hang_up *next;
    struct tty_foreground foreground;
    int32_t signal; /* the next to send: SIGHUP, and then SIGCONT */
};

static struct waiting_hang_up *reserved;
static struct waiting_hang_up *first;
static struct waiting_hang_up *last;

int hang_up_reserve(void)
{
    if (!reserved) {
        reserved = malloc(sizeof *reserved);
    }
    return reserved ? 0 : -ENOMEM;
}

void hang_up(struct tty_foreground foreground)
{
    *reserved = (struct waiting_hang_up){.foreground = foreground, .signal = SIGHUP};
    *(last ? &last->next : &first) = reserved;
    last = reserved;
    reserved = NULL;
    hang_up_send_waiting();
}

static bool send_signal(const struct waiting_hang_up *waiting)
{
    struct pm_signal_group signal = {.process_group = waiting->foreground.process_group,
                                     .session = waiting->foreground.session,
                                     .signal = waiting->signal};
    return ipc_send(ENDPOINT_PM, MESSAGE_OF(pm_signal_group_call(signal))) == 0;
}

void hang_up_send_waiting(void)
{
    while (first && send_signal(first)) {
        if (first->signal == SIGHUP) {
            first->signal = SIGCONT;
            continue;
        }
        struct waiting_hang_up *sent = first;
        first = sent->next;
        last = first ? last : NULL;
        free(sent);
    }
}

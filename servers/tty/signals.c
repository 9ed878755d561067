/* The signals for a terminal's foreground group, on their way to pm. */
#include "tty.h"

#include "interfaces/protocols/pm.h"

#include <errno.h>

static struct pm_signal_group unsent; /* none while its signal is zero */

static void send_signal(void)
{
    if (ipc_send(ENDPOINT_PM, MESSAGE_OF(pm_signal_group_call(unsent))) != -EAGAIN) {
        unsent.signal = 0;
    }
}

void signals_raise(const struct terminal *terminal, int signal)
{
    if (terminal->session != 0) {
        unsent = (struct pm_signal_group){
            .process_group = terminal->foreground, .signal = signal, .session = terminal->session};
        send_signal();
    }
}

bool signals_have_room(void)
{
    if (unsent.signal != 0) {
        send_signal();
    }
    return unsent.signal == 0;
}

/* vfs's hang-ups, sent to a pm whose queue fills. */
#include "interfaces/protocols/pm.h"
#include "servers/vfs/devices/hang_up.h"
#include "test/check.h"

#include <riffle/ipc.h>
#include <signal.h>

#define GROUPS 40
#define ROOM   3 /* odd, so that the queue also fills between a SIGHUP and its SIGCONT */

static int room;
static int taken;

int ipc_send(endpoint_t receiver, const struct message *message)
{
    if (room == 0) {
        return -EAGAIN;
    }
    const struct pm_signal_group *sent =
        PAYLOAD_AS(const struct pm_signal_group, &message->payload);
    CHECK_EQUAL(receiver, ENDPOINT_PM);
    CHECK_EQUAL(sent->process_group, taken / 2);
    CHECK_EQUAL(sent->signal, taken % 2 == 0 ? SIGHUP : SIGCONT);
    room--;
    taken++;
    return 0;
}

TEST(each_hang_up_reaches_pm_once_and_in_order)
{
    room = ROOM;
    for (int group = 0; group < GROUPS; group++) {
        struct hang_up *reserved = hang_up_reserve();
        CHECK(reserved != NULL);
        hang_up(reserved, (struct pm_signal_group){.session = 1, .process_group = group});
    }
    CHECK_EQUAL(taken, ROOM);
    while (room == 0) {
        room = ROOM;
        hang_up_send_waiting();
    }
    CHECK_EQUAL(taken, 2 * GROUPS);
}

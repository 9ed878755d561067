/*
 * The signals for those who lose their terminal. vfs can't wait for pm, and pm's queue may be full,
 * so they stay here until pm has room. pm notifies vfs whenever it makes some.
 */
#ifndef SERVERS_VFS_DEVICES_HANG_UP_H
#define SERVERS_VFS_DEVICES_HANG_UP_H

#include "interfaces/protocols/pm.h"

struct hang_up;

/* A session gets these before it takes a terminal, so that none can fail. `free` cancels one. */
struct hang_up *hang_up_reserve(void);

/* Sends SIGHUP and then SIGCONT, whatever the target's own signal. This uses `reserved` up. */
void hang_up(struct hang_up *reserved, struct pm_signal_group target);

/* Sends as many of the waiting signals as pm takes, in their order. */
void hang_up_send_waiting(void);

#endif

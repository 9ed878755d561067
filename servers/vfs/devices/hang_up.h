/*
 * The signals for a foreground group that loses its terminal. vfs can't wait for pm, and pm's queue
 * may be full, so they stay here until pm has room. pm notifies vfs whenever it makes some.
 */
#ifndef SERVERS_VFS_DEVICES_HANG_UP_H
#define SERVERS_VFS_DEVICES_HANG_UP_H

#include "interfaces/protocols/tty.h"

/* A session must do this before it takes the terminal, so that its hang-up can't fail. */
int hang_up_reserve(void);

void hang_up(struct tty_foreground foreground);

/* Sends as many of the waiting signals as pm takes, in their order. */
void hang_up_send_waiting(void);

#endif

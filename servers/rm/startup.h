/* Bringing components in: the system's own at boot, and later a user's. */
#ifndef SERVERS_RM_STARTUP_H
#define SERVERS_RM_STARTUP_H

#include "servers/rm/service.h"

void startup_boot(void);

/* RM_INSTALL. */
int64_t startup_install(struct buffer file, struct buffer room);

#endif

/*
 * A component that restarts would let a user guess at its layout for ever, one crash a guess. So
 * whoever crashes it again and again is cut off from it, for twice as long each time.
 */
#ifndef SERVERS_RM_OFFENDERS_H
#define SERVERS_RM_OFFENDERS_H

#include "servers/rm/service.h"

void offenders_note(const struct service *service, const struct fault *fault);

/* Forgets every crash of the service, which ends its cut-offs. */
void offenders_forgive(const struct service *service);

/* Ends the cut-offs that are over, and tells the kernel. Returns when to call again. */
uint64_t offenders_run(void);

#endif

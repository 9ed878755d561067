/* Moves, one at a time: those that were asked for, and then those that are due. */
#ifndef SERVERS_RM_MOVER_H
#define SERVERS_RM_MOVER_H

#include "servers/rm/service.h"

void mover_init(uint64_t period_ns);

/* RM_MOVE. */
int64_t mover_request(struct service *service, const struct rm_order *wanted, endpoint_t caller,
                      struct buffer answer);

/* The system's period. */
uint64_t mover_period(void);
void mover_set_period(uint64_t period_ns);

/* Begins a move if one is wanted. Returns when to call again: UINT64_MAX for no time of its own. */
uint64_t mover_run(void);

bool mover_is_moving(const struct service *service);

/* The kernel has committed or rolled back. */
void mover_finish(void);

#endif

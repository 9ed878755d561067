/* Begins the moves that were asked for and those that are due, and sees each to its end. */
#ifndef SERVERS_RM_MOVER_H
#define SERVERS_RM_MOVER_H

#include "servers/rm/movable.h"

/* Returns REPLY_LATER, or an error. */
int64_t mover_add_wish(struct movable *movable, struct wish wish);

/* RM_MOVE. */
int64_t mover_request(struct movable *movable, const struct rm_order *wanted, endpoint_t caller,
                      struct buffer answer);

/* Answers the caller once the scheduled moves that are under way have ended. */
int64_t mover_await_scheduled(endpoint_t caller);

/* Asks the kernel who has worked. Returns when to do so again, or NEVER. */
uint64_t mover_look_for_work(void);

/* Begins a move if one is wanted. Returns when to call again, or NEVER. */
uint64_t mover_run(void);

/* The kernel has committed or rolled back one move or more. */
void mover_finish(void);

#endif

/*
 * The work that goes on between requests: freeing orphans, converting a directory, and surveys. A
 * request that depends on any of it changes nothing, and gets FS_BUSY.
 */
#ifndef SERVERS_EXT2_WORK_H
#define SERVERS_EXT2_WORK_H

#include <stdbool.h>
#include <stdint.h>

/* Does one slice of it. */
void work_advance(void);

/* Whether a disk that is full now may have room later. */
bool work_may_free_space(void);

/* Ends each request, and sees to it that the commit and the slice which it needs will come. */
void work_schedule(int64_t result);

/* What the component's handlers of these names do. */
void work_slice(void);
void work_timer(void);

#endif

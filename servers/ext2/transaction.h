/*
 * When changes go to the disk. Work is done in steps, each of which changes few blocks and leaves
 * the cache holding a consistent file system. Commits happen only between steps.
 */
#ifndef SERVERS_EXT2_TRANSACTION_H
#define SERVERS_EXT2_TRANSACTION_H

#include <stdbool.h>

/* A step writes at most this much of a file. */
#define STEP_BLOCKS 32U
#define STEP_BYTES  (128U << 10)

/* Comes before each step, and makes room for it. -EROFS or -EIO if nothing may be changed. */
int transaction_step(void);

/* Whether another step might not fit. */
bool transaction_is_full(void);

bool transaction_has_changes(void);

/* Returns once every change would survive a power cut. */
int transaction_commit(void);

/* Makes the next commit write the superblock, even if nothing else has changed. */
int transaction_add_superblock(void);

#endif

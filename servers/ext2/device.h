/* The root disk, through its driver. Every failure is logged, and becomes -EIO. */
#ifndef SERVERS_EXT2_DEVICE_H
#define SERVERS_EXT2_DEVICE_H

#include "interfaces/protocols/block.h"

#include <stddef.h>

/* The most that is worth one request. */
#define CLUSTER_BYTES (256U << 10)

int device_open(struct block_info *info);
int device_read(uint64_t offset, void *to, size_t size);

/* Takes a copy, and gathers writes that follow each other. `size` is at most CLUSTER_BYTES. */
int device_write(uint64_t offset, const void *from, size_t size);

/* Sends what has been gathered, so that a read finds it. */
int device_submit(void);

/* Returns once every earlier write would survive a power cut. */
int device_flush(void);

#endif

/*
 * What a block driver serves. Each disk has one owner, and anyone else gets -EPERM. A result is
 * zero or a negated errno; -ENODEV means that the machine has no such disk.
 *
 * Every request may be repeated. One that fails with -EOWNERDEAD or -ESRCH met a driver that is
 * being restarted, and should be.
 */
#ifndef INTERFACES_PROTOCOLS_BLOCK_H
#define INTERFACES_PROTOCOLS_BLOCK_H

#include <riffle/message.h>

#define BLOCK_SECTOR_BYTES 512

enum block_disk {
    BLOCK_DISK_SYSTEM, /* the system image: rm's */
    BLOCK_DISK_ROOT,   /* ext2's */
    BLOCK_DISKS,
};

/* Each takes a struct block_request. */
enum block_request_type {
    BLOCK_INFO = 1, /* the reply is a struct block_info */
    BLOCK_READ,     /* fills buffer 0, whose size is any multiple of BLOCK_SECTOR_BYTES */
    BLOCK_WRITE,    /* writes buffer 0, likewise */
    BLOCK_FLUSH,    /* returns once every earlier write would survive a power cut */
};

struct block_request {
    uint64_t offset; /* in bytes: a multiple of BLOCK_SECTOR_BYTES */
    uint32_t disk;
    uint32_t reserved;
};
DECLARE_PAYLOAD(struct block_request, 16);

struct block_info {
    uint64_t bytes;
    uint32_t is_read_only;
    uint32_t reserved;
};
DECLARE_PAYLOAD(struct block_info, 16);

#endif

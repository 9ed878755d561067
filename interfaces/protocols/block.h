/*
 * What a block driver serves. Each disk has one owner, and anyone else gets -EPERM. -ENODEV
 * means that the machine has no such disk.
 *
 * Every request may be repeated. One that fails with -EOWNERDEAD or -ESRCH met a driver that is
 * being restarted, and should be.
 */
#ifndef INTERFACES_PROTOCOLS_BLOCK_H
#define INTERFACES_PROTOCOLS_BLOCK_H

#include <riffle/protocol.h>

#define BLOCK_SECTOR_BYTES 512

enum block_disk {
    BLOCK_DISK_SYSTEM,  /* the system image, with the builds */
    BLOCK_DISK_ROOT,    /* the user's, and the only one that can be written */
    BLOCK_DISK_RELEASE, /* the release's programs, headers and libraries */
    BLOCK_DISKS,
};

static inline endpoint_t block_owner(enum block_disk disk)
{
    static const endpoint_t owners[BLOCK_DISKS] = {ENDPOINT_RM, ENDPOINT_EXT2, ENDPOINT_VFS};
    return owners[disk];
}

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

/* clang-format off */
#define BLOCK_REQUESTS(ROW)                                                                        \
    ROW(BLOCK_INFO, block_info, FROM(RM) | FROM(EXT2) | FROM(VFS), TAKES(block_request),           \
        GIVES(block_info), NONE, NONE,                                                             \
        "Describes a disk.")                                                                       \
    ROW(BLOCK_READ, block_read, FROM(RM) | FROM(EXT2) | FROM(VFS), TAKES(block_request), NONE,     \
        FILLS(sectors), NONE,                                                                      \
        "The buffer's size is any multiple of BLOCK_SECTOR_BYTES.")                                \
    ROW(BLOCK_WRITE, block_write, FROM(EXT2), TAKES(block_request), NONE, READS(sectors), NONE,    \
        "Writes whole sectors.")                                                                   \
    ROW(BLOCK_FLUSH, block_flush, FROM(EXT2), TAKES(block_request), NONE, NONE, NONE,              \
        "Returns once every earlier write would survive a power cut.")
/* clang-format on */
DECLARE_PROTOCOL(BLOCK, block);

#endif

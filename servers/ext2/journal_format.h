/*
 * The journal of ext3, as Linux's jbd2 lays it out. Unlike the rest of the disk, it is big-endian.
 *
 * After its superblock comes a circular log of transactions. Each is some descriptors, every one
 * followed by the blocks that its tags describe; perhaps some lists of revoked blocks; and a
 * commit.
 */
#ifndef SERVERS_EXT2_JOURNAL_FORMAT_H
#define SERVERS_EXT2_JOURNAL_FORMAT_H

#include "servers/ext2/format.h"

#define JOURNAL_MAGIC           0xc03b3998U
#define JOURNAL_SMALLEST_BLOCKS 1024U
#define JOURNAL_FEATURE_REVOKE  1U

typedef uint32_t big32_t;

/* Converts in either direction. */
static inline uint32_t big32(uint32_t number)
{
    return __builtin_bswap32(number);
}

enum journal_block_type {
    JOURNAL_DESCRIPTOR = 1,
    JOURNAL_COMMIT = 2,
    JOURNAL_SUPERBLOCK = 4, /* of version 2 */
    JOURNAL_REVOKE = 5,
};

struct RIFFLE_PINNED journal_header {
    big32_t magic;
    big32_t type;
    big32_t sequence;
};

struct RIFFLE_PINNED journal_superblock {
    struct journal_header header;
    big32_t block_size;
    big32_t blocks;
    big32_t first;    /* of the log's blocks */
    big32_t sequence; /* of the transaction at `start` */
    big32_t start;    /* zero: the log is empty */
    big32_t error;
    big32_t compatible_features;
    big32_t incompatible_features;
    big32_t write_features;
    uint8_t uuid[UUID_BYTES];
};

enum journal_tag_flag {
    TAG_ESCAPED = 1 << 0,   /* the block began with the magic number, which was zeroed */
    TAG_SAME_UUID = 1 << 1, /* without this, a UUID follows the tag */
    TAG_LAST = 1 << 3,
};

struct RIFFLE_PINNED journal_tag {
    big32_t block;
    big32_t flags;
};

/* No transaction up to this one may be replayed into these blocks. */
struct RIFFLE_PINNED journal_revoke {
    struct journal_header header;
    big32_t size; /* in bytes, with the header */
    big32_t blocks[];
};

#endif

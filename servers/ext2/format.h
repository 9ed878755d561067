/* The second extended file system as it lies on a disk. Numbers are little-endian, as ours are. */
#ifndef SERVERS_EXT2_FORMAT_H
#define SERVERS_EXT2_FORMAT_H

#include <riffle/annotations.h>
#include <stdint.h>

/* A block of the disk. In a pointer, zero is a hole. */
typedef uint32_t block_t;

#define SUPERBLOCK_OFFSET  1024U
#define SUPERBLOCK_MAGIC   0xef53
#define SMALLEST_BLOCK_LOG 10U
#define LARGEST_BLOCK_LOG  16U
#define LATEST_REVISION    1U
#define SECTOR_BYTES       512U
#define UUID_BYTES         16

#define ROOT_INODE          2U
#define ORIGINAL_FIRST_FREE 11U /* in revision 0, which has no fields for these two */
#define ORIGINAL_INODE_SIZE 128U

enum volume_state {
    STATE_CLEAN = 1 << 0,
    STATE_ERRORS = 1 << 1,
};

/* An implementation may ignore these, */
enum compatible_feature {
    FEATURE_JOURNAL = 1 << 2,
    FEATURE_DIRECTORY_TREES = 1 << 5, /* dir_index */
    FEATURE_SPARSE_SUPER2 = 1 << 9,
};

/* must know these to read, */
enum incompatible_feature {
    FEATURE_FILE_TYPE = 1 << 1,
    FEATURE_NEEDS_RECOVERY = 1 << 2,
};

/* and must know these to write. */
enum write_feature {
    FEATURE_SPARSE_SUPER = 1 << 0,
    FEATURE_LARGE_FILE = 1 << 1,
};

/* How the hashes of names read a byte above 127, which depends on who made the disk. */
enum volume_flag {
    VOLUME_SIGNED_HASH = 1 << 0,
    VOLUME_UNSIGNED_HASH = 1 << 1,
};

#define HASH_WORDS 4

struct RIFFLE_PINNED disk_superblock {
    uint32_t inodes;
    uint32_t blocks;
    uint32_t reserved_blocks;
    uint32_t free_blocks;
    uint32_t free_inodes;
    block_t first_block;
    uint32_t block_size_log; /* above SMALLEST_BLOCK_LOG */
    uint32_t cluster_size_log;
    uint32_t blocks_per_group;
    uint32_t clusters_per_group;
    uint32_t inodes_per_group;
    uint32_t mount_time;
    uint32_t write_time;
    uint16_t mount_count;
    uint16_t mount_count_limit;
    uint16_t magic;
    uint16_t state;
    uint16_t error_policy;
    uint16_t minor_revision;
    uint32_t check_time;
    uint32_t check_interval;
    uint32_t creator;
    uint32_t revision;
    uint16_t reserved_user;
    uint16_t reserved_group;
    uint32_t first_free_inode;
    uint16_t inode_size;
    uint16_t group_number;
    uint32_t compatible_features;
    uint32_t incompatible_features;
    uint32_t write_features;
    uint8_t uuid[UUID_BYTES];
    char label[16];
    char last_mount_point[64];
    uint32_t compression;
    uint8_t preallocation[2];
    uint16_t reserved_descriptor_blocks;
    uint8_t journal_uuid[UUID_BYTES];
    uint32_t journal_inode;
    uint32_t journal_device;
    uint32_t first_orphan;
    uint32_t hash_seed[HASH_WORDS];
    uint8_t default_hash;
    uint8_t unused[99];
    uint32_t flags;
    uint8_t rest[668];
};
_Static_assert(sizeof(struct disk_superblock) == 1024, "struct disk_superblock");

struct RIFFLE_PINNED disk_group {
    block_t block_bitmap;
    block_t inode_bitmap;
    block_t inode_table;
    uint16_t free_blocks;
    uint16_t free_inodes;
    uint16_t directories;
    uint8_t rest[14];
};
_Static_assert(sizeof(struct disk_group) == 32, "struct disk_group");

enum file_type {
    TYPE_FIFO = 0x1000,
    TYPE_CHARACTER = 0x2000,
    TYPE_DIRECTORY = 0x4000,
    TYPE_BLOCK = 0x6000,
    TYPE_REGULAR = 0x8000,
    TYPE_SYMLINK = 0xa000,
    TYPE_SOCKET = 0xc000,
};

#define TYPE_MASK       0xf000U
#define TYPE_SHIFT      12
#define PERMISSION_MASK 07777U
#define LINK_LIMIT      32000

enum inode_flag {
    INODE_SECURE_DELETE = 1 << 0,
    INODE_UNDELETE = 1 << 1,
    INODE_COMPRESS = 1 << 2,
    INODE_SYNC = 1 << 3, /* each change is committed before its call returns */
    INODE_IMMUTABLE = 1 << 4,
    INODE_APPEND_ONLY = 1 << 5,
    INODE_NO_DUMP = 1 << 6,
    INODE_NO_ACCESS_TIME = 1 << 7,
    INODE_NO_COMPRESS = 1 << 10,
    INODE_INDEXED = 1 << 12, /* a directory with a hash tree, hidden in what look like gaps */
    INODE_JOURNAL_DATA = 1 << 14,
    INODE_NO_TAIL = 1 << 15,
    INODE_DIRECTORY_SYNC = 1 << 16, /* INODE_SYNC, but only directories inherit it */
    INODE_EXTENTS = 1 << 19,
    INODE_INLINE_DATA = 1 << 28,
};

#define DIRECT_POINTERS 12U
#define INDIRECT_LEVELS 3U
#define INODE_POINTERS  (DIRECT_POINTERS + INDIRECT_LEVELS)

struct RIFFLE_PINNED disk_inode {
    uint16_t mode;
    uint16_t user;
    uint32_t size;
    int32_t access_time;
    int32_t change_time;
    int32_t modify_time;
    uint32_t next_orphan; /* once the inode is free, others keep the time of its deletion here */
    uint16_t group;
    uint16_t links;
    uint32_t sectors;
    uint32_t flags;
    uint32_t previous_orphan; /* ours alone; others count changes here, and accept any number */
    block_t pointers[INODE_POINTERS]; /* or a short link's target, or a device's number */
    uint32_t generation;
    block_t attribute_block;
    uint32_t size_high;
    uint8_t unused[8];
    uint16_t user_high;
    uint16_t group_high;
    uint32_t reserved;
    /* A large inode has the first `extra_size` bytes of the rest, and then extended attributes. */
    uint16_t extra_size;
    uint16_t checksum_high;
    uint32_t change_extra; /* nanoseconds << 2 | the seconds' bits 32 and 33 */
    uint32_t modify_extra;
    uint32_t access_extra;
    int32_t create_time;
    uint32_t create_extra;
    uint32_t version_high;
    uint32_t project;
};
_Static_assert(sizeof(struct disk_inode) == 160, "struct disk_inode");

#define ATTRIBUTE_MAGIC 0xea020000U

/* Opens a block of extended attributes, which inodes may share. */
struct RIFFLE_PINNED disk_attribute_header {
    uint32_t magic;
    uint32_t references;
    uint32_t blocks; /* always one */
    uint32_t hash;   /* zero: Linux won't look for a use of it by another inode */
    uint32_t reserved[4];
};

struct RIFFLE_PINNED disk_attribute {
    uint8_t name_length; /* the name follows, without its prefix */
    uint8_t prefix;
    uint16_t value_offset;
    uint32_t value_inode; /* only with the feature ea_inode */
    uint32_t value_size;
    uint32_t hash;
};

/* An ACL is an attribute's value: this word, and then the entries. */
#define ACL_VERSION 1U

enum acl_tag {
    ACL_OWNER = 1 << 0,
    ACL_NAMED_USER = 1 << 1,
    ACL_OWNING_GROUP = 1 << 2,
    ACL_NAMED_GROUP = 1 << 3,
    ACL_MASK = 1 << 4, /* the most that the three above it grant */
    ACL_OTHERS = 1 << 5,
};

struct RIFFLE_PINNED disk_acl_entry {
    uint16_t tag;
    uint16_t permissions;
    uint32_t id; /* only a named entry has it */
};

#define ENTRY_ALIGNMENT   4U
#define ENTRY_WHOLE_BLOCK 0xffffU /* stands for 65536, which `size` cannot hold */

struct RIFFLE_PINNED disk_entry {
    uint32_t inode; /* zero: unused */
    uint16_t size;  /* up to the next entry; the entries of a block fill it */
    uint8_t name_length;
    uint8_t type;
    char name[];
};

#endif

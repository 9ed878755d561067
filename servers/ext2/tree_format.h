/*
 * A directory's hash tree, as ext3 lays it out. The leaves are ordinary blocks of entries. The root
 * is the first block, and hides behind "..", and each other node hides behind one unused entry. So
 * whoever knows nothing of trees reads the directory as a plain one.
 */
#ifndef SERVERS_EXT2_TREE_FORMAT_H
#define SERVERS_EXT2_TREE_FORMAT_H

#include "servers/ext2/format.h"

#define TREE_LEVELS      2U /* of nodes, with the root */
#define TREE_CHILD_MASK  0x0fffffffU
#define ROOT_FLAG_UNSAFE 1U /* the tree has a feature that its readers must know */

/* In a branch's hash: the child before it may hold names with this hash too. No name's has it. */
#define HASH_CONTINUED 1U

/* Linux marks the end of a listing with this, so no name has it. */
#define HASH_END 0xfffffffeU

enum hash_kind {
    HASH_LEGACY,
    HASH_HALF_MD4,
    HASH_TEA,
    HASH_KINDS,
};

/* A node is an array of these, in order. The first has no hash, and holds the array's size. */
struct RIFFLE_PINNED disk_branch {
    union {
        uint32_t hash; /* no name below this branch has a lower one */
        struct RIFFLE_PINNED {
            uint16_t limit;
            uint16_t count;
        };
    };
    uint32_t child; /* the index of a block of the directory */
};

#define DOT_ENTRY_BYTES  12U
#define ROOT_INFO_OFFSET (2UL * DOT_ENTRY_BYTES)

struct RIFFLE_PINNED disk_root_info {
    uint32_t reserved;
    uint8_t hash_kind;
    uint8_t size;
    uint8_t lower_levels; /* of nodes */
    uint8_t flags;
};

#define ROOT_BRANCHES_OFFSET (ROOT_INFO_OFFSET + sizeof(struct disk_root_info))
#define NODE_BRANCHES_OFFSET sizeof(struct disk_entry)

#endif

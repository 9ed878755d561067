/* The hash tree of a directory, which leads from a name to the block that holds it. */
#ifndef SERVERS_EXT2_TREE_H
#define SERVERS_EXT2_TREE_H

#include "servers/ext2/order.h"

/* A result: the nodes make no sense. The leaves can still be read as a plain directory. */
#define TREE_DAMAGED (-EILSEQ)

/* A node that has been checked, and the branch that was taken from it. */
struct tree_node {
    block_t block;
    uint32_t offset; /* of its branches */
    uint32_t count;
    uint32_t taken;
};

/* From the root to a leaf. */
struct tree_path {
    const struct inode *directory;
    enum hash_kind kind;
    uint32_t levels;
    struct tree_node nodes[TREE_LEVELS];
    uint32_t leaf;
    uint32_t low;  /* the hash of the branch to the leaf */
    uint32_t high; /* and to the next leaf, or HASH_END */
    uint32_t leaves_seen;
};

static inline bool is_tree(const struct inode *directory)
{
    return directory->disk.flags & INODE_INDEXED;
}

static inline uint32_t branch_limit(uint32_t offset)
{
    return (volume.block_size - offset) / sizeof(struct disk_branch);
}

/* tree.c */

/* Leads to the first leaf that may hold the name. */
int tree_descend(const struct inode *directory, const struct name *name, struct tree_path *path);

struct cursor tree_leaf(const struct tree_path *path);

/* As directory_find. */
int tree_find(const struct inode *directory, const struct name *name, struct cursor *cursor);

/* Begins an order at the rank `start`, and gathers as few leaves as make it complete. */
int tree_gather(const struct inode *directory, uint64_t start, struct order *order);

/* tree_growth.c. These store the directory's inode whenever they add a block. */

/* Makes a tree of a directory of one block, whose "." and ".." will name these inodes. */
int tree_plant(struct inode *directory, uint32_t own, uint32_t parent);

int tree_add(struct inode *directory, const struct name *name, struct binding binding);

#endif

/*
 * Adds names to a tree. A full leaf is split, for which its node must have room, for which the root
 * must. Each of these changes takes its one new block first, and leaves a sound tree, so a full
 * disk may stop the work between any two.
 */
#include "servers/ext2/transaction.h"
#include "servers/ext2/tree.h"

#include <errno.h>
#include <riffle/component.h>
#include <string.h>

/* A deeper tree or a split node, a packed or a split leaf, and then the name fits. */
#define ATTEMPTS 3

_Static_assert(STEP_BYTES >= 1U << LARGEST_BLOCK_LOG, "the scratch memory holds a block");

/* A leaf that is being rewritten. */
struct leaf {
    uint8_t *data;
    const uint8_t *copy; /* of what it held */
    struct order order;
};

static struct disk_branch *change_branches(const struct tree_node *node)
{
    uint8_t *data = cache_change(node->block, BLOCK_METADATA);
    return data ? (struct disk_branch *)(data + node->offset) : NULL;
}

static void set_count(struct disk_branch *branches, uint32_t offset, uint32_t count)
{
    branches->limit = branch_limit(offset);
    branches->count = count;
}

/* After the branch that was taken. */
static void insert_branch(const struct tree_node *node, struct disk_branch *branches, uint32_t hash,
                          uint32_t child)
{
    struct disk_branch *place = &branches[node->taken + 1];
    memmove(place + 1, place, (node->count - node->taken - 1) * sizeof *place);
    *place = (struct disk_branch){.hash = hash, .child = child};
    set_count(branches, node->offset, node->count + 1);
}

static int open_leaf(struct cursor cursor, enum hash_kind kind, struct leaf *leaf)
{
    leaf->order = order_begin(kind, 0);
    int error = order_gather(&leaf->order, cursor);
    if (error || directory_next(&cursor) <= 0) {
        return -EIO;
    }
    leaf->data = cache_change(cursor.block, BLOCK_METADATA);
    if (!leaf->data) {
        return -EIO;
    }
    leaf->copy = memcpy(file_scratch(), leaf->data, volume.block_size);
    return 0;
}

static const struct disk_entry *entry_of(const struct leaf *leaf, uint32_t number)
{
    return (const struct disk_entry *)(leaf->copy + leaf->order.entries[number].offset);
}

static uint32_t size_of(const struct leaf *leaf, uint32_t number)
{
    return entry_size_for(entry_of(leaf, number)->name_length);
}

/* Fills a block with the leaf's entries from `first` up to `end`, with all its room at the end. */
static void pack(uint8_t *block, const struct leaf *leaf, uint32_t first, uint32_t end)
{
    memset(block, 0, volume.block_size);
    uint32_t last = 0;
    uint32_t used = 0;
    for (uint32_t number = first; number < end; number++) {
        uint32_t size = size_of(leaf, number);
        entry_set_size(memcpy(block + used, entry_of(leaf, number), size), size);
        last = used;
        used += size;
    }
    entry_set_size((struct disk_entry *)(block + last), volume.block_size - last);
}

static int split_leaf(struct inode *directory, const struct tree_node *node, struct leaf *leaf,
                      uint32_t used)
{
    struct disk_branch *branches = change_branches(node);
    struct new_block upper;
    int error = branches ? directory_grow(directory, &upper) : -EIO;
    if (error) {
        return error;
    }
    order_sort(&leaf->order);
    uint32_t kept = 1;
    for (uint32_t bytes = size_of(leaf, 0); 2 * bytes + size_of(leaf, kept) < used; kept++) {
        bytes += size_of(leaf, kept);
    }
    pack(leaf->data, leaf, 0, kept);
    pack(upper.data, leaf, kept, leaf->order.count);
    uint32_t hash = rank_hash(leaf->order.entries[kept].rank);
    bool continues = hash == rank_hash(leaf->order.entries[kept - 1].rank);
    insert_branch(node, branches, continues ? hash | HASH_CONTINUED : hash, upper.index);
    return 0;
}

/* Makes a node of `count` branches. */
static int add_node(struct inode *directory, const struct disk_branch *branches, uint32_t count,
                    uint32_t *index)
{
    struct new_block node;
    int error = directory_grow(directory, &node);
    if (!error) {
        set_count(memcpy(node.data + NODE_BRANCHES_OFFSET, branches, count * sizeof *branches),
                  NODE_BRANCHES_OFFSET, count);
        *index = node.index;
    }
    return error;
}

/* All the root's branches go to one new node, which has room for a few more. */
static int deepen(struct inode *directory, const struct tree_node *root)
{
    struct disk_branch *branches = change_branches(root);
    int error = branches ? add_node(directory, branches, root->count, &branches->child) : -EIO;
    if (!error) {
        set_count(branches, root->offset, 1);
        ((struct disk_root_info *)branches - 1)->lower_levels = 1;
    }
    return error;
}

static int split_node(struct inode *directory, const struct tree_node *root,
                      const struct tree_node *node)
{
    if (root->count == branch_limit(root->offset)) {
        component_log("directory %u of the root disk has as many names as its tree can hold",
                      directory->number);
        return -ENOSPC;
    }
    struct disk_branch *above = change_branches(root);
    struct disk_branch *branches = change_branches(node);
    if (!above || !branches) {
        return -EIO;
    }
    uint32_t kept = node->count / 2;
    uint32_t upper = 0;
    int error = add_node(directory, branches + kept, node->count - kept, &upper);
    if (!error) {
        set_count(branches, node->offset, kept);
        insert_branch(root, above, branches[kept].hash, upper);
    }
    return error;
}

/* Makes one change towards room in the path's leaf. */
static int make_room(struct inode *directory, const struct tree_path *path, uint32_t needed)
{
    struct leaf leaf;
    int error = open_leaf(tree_leaf(path), path->kind, &leaf);
    if (error) {
        return error;
    }
    uint32_t used = 0;
    for (uint32_t number = 0; number < leaf.order.count; number++) {
        used += size_of(&leaf, number);
    }
    if (used + needed <= volume.block_size) {
        pack(leaf.data, &leaf, 0, leaf.order.count);
        return 0;
    }
    const struct tree_node *node = &path->nodes[path->levels - 1];
    if (node->count < branch_limit(node->offset)) {
        return split_leaf(directory, node, &leaf, used);
    }
    return path->levels == 1 ? deepen(directory, node) : split_node(directory, path->nodes, node);
}

int tree_add(struct inode *directory, const struct name *name, struct binding binding)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct tree_path path;
        int error = tree_descend(directory, name, &path);
        error = error ? error : directory_place(tree_leaf(&path), name, binding);
        if (error != -ENOSPC) {
            return error;
        }
        error = make_room(directory, &path, entry_size_for(name->length));
        if (error) {
            return error;
        }
    }
    volume_corrupt("the tree of directory", directory->number);
    return TREE_DAMAGED;
}

/* The feature is a compatible one: whoever lacks it still reads and writes the disk. */
static void announce_trees(void)
{
    struct disk_superblock *super = &volume.super;
    super->compatible_features |= FEATURE_DIRECTORY_TREES;
    super->revision = LATEST_REVISION;
    super->first_free_inode = volume.first_free_inode;
    super->inode_size = volume.inode_size;
    if (!(super->flags & VOLUME_UNSIGNED_HASH)) {
        super->flags |= VOLUME_SIGNED_HASH;
    }
}

int tree_plant(struct inode *directory, uint32_t own, uint32_t parent)
{
    struct leaf old;
    struct new_block leaf;
    int error = open_leaf(directory_cursor(directory, 0, 1), hash_default_kind(), &old);
    error = error ? error : directory_grow(directory, &leaf);
    if (error) {
        return error;
    }
    pack(leaf.data, &old, 0, old.order.count);

    uint8_t *root = memset(old.data, 0, volume.block_size);
    entry_write(root, DOT_ENTRY_BYTES, &dot_name, binding_of(own, TYPE_DIRECTORY));
    entry_write(root + DOT_ENTRY_BYTES, volume.block_size - DOT_ENTRY_BYTES, &dot_dot_name,
                binding_of(parent, TYPE_DIRECTORY));
    *(struct disk_root_info *)(root + ROOT_INFO_OFFSET) = (struct disk_root_info){
        .hash_kind = hash_default_kind(), .size = sizeof(struct disk_root_info)};
    struct disk_branch *branch = (struct disk_branch *)(root + ROOT_BRANCHES_OFFSET);
    set_count(branch, ROOT_BRANCHES_OFFSET, 1);
    branch->child = leaf.index;

    announce_trees();
    directory->disk.flags |= INODE_INDEXED;
    return inode_store(directory);
}

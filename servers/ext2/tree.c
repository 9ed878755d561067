/*
 * Finds the way through a tree. Every node is checked whenever it is entered, and a walk only goes
 * to higher hashes, so a damaged tree leads neither outside its directory nor round in a circle.
 */
#include "servers/ext2/tree.h"

#include <errno.h>
#include <stddef.h>

static int damaged(const struct tree_path *path)
{
    volume_corrupt("the tree of directory", path->directory->number);
    conversion_note_damage(path->directory);
    return TREE_DAMAGED;
}

static uint32_t block_count(const struct tree_path *path)
{
    return inode_size(path->directory) / volume.block_size;
}

static const struct disk_branch *read_branches(const struct tree_node *node)
{
    const uint8_t *data = cache_read(node->block);
    return data ? (const struct disk_branch *)(data + node->offset) : NULL;
}

/* Its branches must lie within an entry that fills the rest of the block, from `cover` on. */
static int enter_node(struct tree_path *path, uint32_t level, uint32_t index)
{
    struct cursor cover = directory_cursor(path->directory, index, index + 1);
    int status = directory_next(&cover);
    if (status > 0 && level == 0) {
        status = directory_next(&cover);
    }
    if (status < 0) {
        return status;
    }
    if (status == 0 || cover.next != cover.end ||
        (level == 0 ? cover.offset != DOT_ENTRY_BYTES : cover.inode != 0)) {
        return damaged(path);
    }
    struct tree_node *node = &path->nodes[level];
    *node = (struct tree_node){.block = cover.block,
                               .offset = level == 0 ? ROOT_BRANCHES_OFFSET : NODE_BRANCHES_OFFSET};
    const struct disk_branch *first = read_branches(node);
    if (!first) {
        return -EIO;
    }
    node->count = first->count;
    bool is_sound = first->limit == branch_limit(node->offset) && first->count - 1U < first->limit;
    return is_sound ? 0 : damaged(path);
}

static int enter_root(const struct inode *directory, struct tree_path *path)
{
    *path = (struct tree_path){.directory = directory};
    int error = enter_node(path, 0, 0);
    const uint8_t *data = error ? NULL : cache_read(path->nodes[0].block);
    if (!data) {
        return error ? error : -EIO;
    }
    const struct disk_root_info *info = (const struct disk_root_info *)(data + ROOT_INFO_OFFSET);
    /* Lower nodes that were taken for leaves would make the directory look empty. */
    bool is_too_flat =
        info->lower_levels == 0 && block_count(path) > 1 + branch_limit(ROOT_BRANCHES_OFFSET);
    if (is_too_flat || info->hash_kind >= HASH_KINDS || info->size != sizeof *info ||
        info->lower_levels >= TREE_LEVELS || (info->flags & ROOT_FLAG_UNSAFE)) {
        return damaged(path);
    }
    path->kind = info->hash_kind;
    path->levels = info->lower_levels + 1;
    return 0;
}

/* The last one whose hash is not above `hash`. */
static uint32_t choose_branch(const struct disk_branch *branches, uint32_t count, uint32_t hash)
{
    uint32_t chosen = 0;
    for (uint32_t above = count; above - chosen > 1;) {
        uint32_t middle = (chosen + above) / 2;
        if (branches[middle].hash <= hash) {
            chosen = middle;
        } else {
            above = middle;
        }
    }
    return chosen;
}

/* Follows the branch that is taken at `level`, and narrows the path's range of hashes to it. */
static int follow(struct tree_path *path, uint32_t level, const struct disk_branch *branches)
{
    const struct tree_node *node = &path->nodes[level];
    uint32_t low = node->taken > 0 ? branches[node->taken].hash : path->low;
    uint32_t high = node->taken + 1 < node->count ? branches[node->taken + 1].hash : path->high;
    uint32_t child = branches[node->taken].child & TREE_CHILD_MASK;
    if (child == 0 || child >= block_count(path) || low < path->low || high < low ||
        high > path->high) {
        return damaged(path);
    }
    path->low = low;
    path->high = high;
    path->leaf = child;
    return 0;
}

/*
 * Goes from the root to a leaf. The first `kept` levels take the branches that the path has, and
 * the others the one for `hash`.
 */
static int walk_down(struct tree_path *path, uint32_t kept, uint32_t hash)
{
    path->low = 0;
    path->high = HASH_END;
    for (uint32_t level = 0; level < path->levels; level++) {
        struct tree_node *node = &path->nodes[level];
        int error = level > 0 && level >= kept ? enter_node(path, level, path->leaf) : 0;
        const struct disk_branch *branches = error ? NULL : read_branches(node);
        if (!branches) {
            return error ? error : -EIO;
        }
        if (level >= kept) {
            node->taken = choose_branch(branches, node->count, hash);
        }
        error = follow(path, level, branches);
        if (error) {
            return error;
        }
    }
    return ++path->leaves_seen < block_count(path) ? 0 : damaged(path);
}

/* There must be one: `high` is not HASH_END. */
static int go_to_next_leaf(struct tree_path *path)
{
    uint32_t level = path->levels - 1;
    while (level > 0 && path->nodes[level].taken + 1 == path->nodes[level].count) {
        level--;
    }
    path->nodes[level].taken++;
    return walk_down(path, level + 1, 0);
}

static int descend(const struct inode *directory, const struct name *name, struct tree_path *path,
                   uint32_t *hash)
{
    int error = enter_root(directory, path);
    if (error) {
        return error;
    }
    *hash = hash_name(path->kind, name->text, name->length);
    return walk_down(path, 0, *hash);
}

int tree_descend(const struct inode *directory, const struct name *name, struct tree_path *path)
{
    return descend(directory, name, path, &(uint32_t){0});
}

struct cursor tree_leaf(const struct tree_path *path)
{
    return directory_cursor(path->directory, path->leaf, path->leaf + 1);
}

int tree_find(const struct inode *directory, const struct name *name, struct cursor *cursor)
{
    struct tree_path path;
    uint32_t hash = 0;
    int error = descend(directory, name, &path, &hash);
    while (!error) {
        *cursor = tree_leaf(&path);
        error = directory_scan(cursor, name);
        if (error != -ENOENT || path.high != (hash | HASH_CONTINUED)) {
            break;
        }
        error = go_to_next_leaf(&path);
    }
    return error;
}

/* A name outside its leaf's range can't be found, and would make a listing skip others. */
static int gather_leaf(const struct tree_path *path, struct order *order)
{
    order->lowest_hash = HASH_END;
    order->highest_hash = 0;
    int error = order_gather(order, tree_leaf(path));
    if (!error && order->lowest_hash != HASH_END &&
        (order->lowest_hash < (path->low & ~HASH_CONTINUED) || order->highest_hash >= path->high)) {
        return damaged(path);
    }
    return error;
}

int tree_gather(const struct inode *directory, uint64_t start, struct order *order)
{
    struct tree_path path;
    uint32_t hash = rank_hash(start);
    int error = enter_root(directory, &path);
    *order = order_begin(path.kind, start);
    error = error ? error : walk_down(&path, 0, hash);
    while (!error) {
        error = gather_leaf(&path, order);
        if (error || path.high != (hash | HASH_CONTINUED)) {
            break;
        }
        error = go_to_next_leaf(&path);
    }
    /* The names whose hash the next leaf continues are left for an order that starts with them. */
    order->end = smaller(order->end, (uint64_t)(path.high & ~HASH_CONTINUED) << RANK_SHIFT);
    return error;
}

/*
 * The bitmaps, and the counts that follow them. A block is handed out only if it was free at the
 * last commit too: data goes to the disk before the commit, and after a crash its block would
 * belong to the old file again.
 */
#include "servers/ext2/cache.h"
#include "servers/ext2/volume.h"

#include <errno.h>
#include <stddef.h>

#define WORD_BITS 64U

static uint64_t mask_of(uint32_t bit)
{
    return 1ULL << (bit % WORD_BITS);
}

/* Returns the first bit from `start` on that is clear in both bitmaps, or `end`. */
static uint32_t find_clear(const uint64_t *bitmap, const uint64_t *other, uint32_t start,
                           uint32_t end)
{
    uint64_t skipped = mask_of(start) - 1;
    for (uint32_t word = start / WORD_BITS; word * WORD_BITS < end; word++) {
        uint64_t clear = ~(bitmap[word] | other[word] | skipped);
        if (clear != 0) {
            return smaller(word * WORD_BITS + (uint32_t)__builtin_ctzll(clear), end);
        }
        skipped = 0;
    }
    return end;
}

uint32_t allocate_available_blocks(bool is_privileged)
{
    uint32_t reserved = is_privileged ? 0 : volume.super.reserved_blocks;
    return volume.super.free_blocks > reserved ? volume.super.free_blocks - reserved : 0;
}

/* `change` is 1 to free the blocks, and -1 to take them. */
static int flip_blocks(block_t first, uint32_t count, int change)
{
    if (group_data_run(first) < count) {
        return volume_corrupt("block", first);
    }
    uint32_t group = group_of_block(first);
    uint32_t start = first - group_first_block(group);
    struct disk_group *descriptor = group_change(group);
    uint64_t *bitmap = descriptor ? cache_change_with_snapshot(descriptor->block_bitmap) : NULL;
    if (!bitmap) {
        return -EIO;
    }
    if (change > 0 && find_clear(bitmap, bitmap, start, start + count) < start + count) {
        return volume_corrupt("block", first);
    }
    for (uint32_t bit = start; bit < start + count; bit++) {
        bitmap[bit / WORD_BITS] ^= mask_of(bit);
    }
    descriptor->free_blocks += change * (int)count;
    volume.super.free_blocks += change * (int)count;
    vacancy_note(group, descriptor);
    return 0;
}

/* Tries each group that has what is wanted, from `first` on and round the disk's end. */
static int search_groups(enum vacancy wanted, uint32_t first,
                         int (*find)(uint32_t group, uint32_t start, uint32_t *found),
                         uint32_t *found)
{
    const uint32_t starts[] = {first, 0};
    const uint32_t ends[] = {volume.groups, first};
    for (size_t part = 0; part < sizeof starts / sizeof starts[0]; part++) {
        for (uint32_t group = vacancy_find(wanted, starts[part]); group < ends[part];
             group = vacancy_find(wanted, group + 1)) {
            int error = find(group, 0, found);
            if (error != -ENOSPC) {
                return error;
            }
        }
    }
    return -ENOSPC;
}

static int find_block(uint32_t group, uint32_t start, block_t *block)
{
    const struct disk_group *descriptor = group_read(group);
    if (!descriptor || descriptor->free_blocks == 0) {
        return descriptor ? -ENOSPC : -EIO;
    }
    block_t bitmap_block = descriptor->block_bitmap;
    const uint64_t *bitmap = cache_read(bitmap_block);
    if (!bitmap) {
        return -EIO;
    }
    const uint64_t *committed = cache_snapshot(bitmap_block);
    uint32_t end = group_block_count(group);
    uint32_t bit = find_clear(bitmap, committed ? committed : bitmap, start, end);
    *block = group_first_block(group) + bit;
    return bit < end ? 0 : -ENOSPC;
}

int allocate_block(block_t goal, block_t *block)
{
    if (goal < volume.super.first_block || goal >= volume.super.blocks) {
        goal = volume.super.first_block;
    }
    uint32_t first = group_of_block(goal);
    int error = find_block(first, goal - group_first_block(first), block);
    if (error == -ENOSPC) {
        error = search_groups(VACANT_BLOCK, first + 1, find_block, block);
    }
    return error ? error : flip_blocks(*block, 1, -1);
}

int allocate_free_blocks(block_t first, uint32_t count)
{
    int error = flip_blocks(first, count, 1);
    if (error) {
        return error;
    }
    for (uint32_t i = 0; i < count; i++) {
        cache_forget(first + i);
    }
    volume.uncommitted_frees += count;
    return 0;
}

static int flip_inode(uint32_t inode, bool is_directory, int change)
{
    uint32_t bit = (inode - 1) % volume.super.inodes_per_group;
    struct disk_group *descriptor = group_change(group_of_inode(inode));
    uint64_t *bitmap = descriptor ? cache_change(descriptor->inode_bitmap, BLOCK_METADATA) : NULL;
    if (!bitmap) {
        return -EIO;
    }
    if (inode < volume.first_free_inode ||
        (change > 0 && !(bitmap[bit / WORD_BITS] & mask_of(bit)))) {
        return volume_corrupt("inode", inode);
    }
    bitmap[bit / WORD_BITS] ^= mask_of(bit);
    descriptor->free_inodes += change;
    descriptor->directories -= is_directory ? change : 0;
    volume.super.free_inodes += change;
    vacancy_note(group_of_inode(inode), descriptor);
    return 0;
}

static int find_inode(uint32_t group, uint32_t start, uint32_t *inode)
{
    const struct disk_group *descriptor = group_read(group);
    if (!descriptor || descriptor->free_inodes == 0) {
        return descriptor ? -ENOSPC : -EIO;
    }
    const uint64_t *bitmap = cache_read(descriptor->inode_bitmap);
    if (!bitmap) {
        return -EIO;
    }
    uint32_t end = volume.super.inodes_per_group;
    uint32_t bit = find_clear(bitmap, bitmap, start, end);
    *inode = group * end + bit + 1;
    return bit < end ? 0 : volume_corrupt("group", group);
}

/* As near to its parent as can be, since a virtual disk rewards fewer requests, not short seeks. */
int allocate_inode(uint32_t parent, bool is_directory, uint32_t *inode)
{
    int error = search_groups(VACANT_INODE, group_of_inode(parent), find_inode, inode);
    return error ? error : flip_inode(*inode, is_directory, -1);
}

int allocate_free_inode(uint32_t inode, bool is_directory)
{
    return flip_inode(inode, is_directory, 1);
}

/*
 * Groups of blocks. Each has its bitmaps and its inodes within itself, which is checked at mount,
 * so one descriptor tells whether a block may belong to a file.
 */
#include "interfaces/protocols/filesystem.h"
#include "servers/ext2/cache.h"
#include "servers/ext2/volume.h"

#include <errno.h>
#include <stddef.h>

#define GROUPS_PER_SLICE 2048

static uint32_t groups_per_block(void)
{
    return volume.block_size / sizeof(struct disk_group);
}

static block_t descriptor_block(uint32_t group)
{
    return volume.super.first_block + 1 + group / groups_per_block();
}

const struct disk_group *group_read(uint32_t group)
{
    const struct disk_group *groups = cache_read(descriptor_block(group));
    return groups ? &groups[group % groups_per_block()] : NULL;
}

struct disk_group *group_change(uint32_t group)
{
    struct disk_group *groups = cache_change(descriptor_block(group), BLOCK_METADATA);
    return groups ? &groups[group % groups_per_block()] : NULL;
}

block_t group_first_block(uint32_t group)
{
    return volume.super.first_block + group * volume.super.blocks_per_group;
}

uint32_t group_block_count(uint32_t group)
{
    return smaller(volume.super.blocks_per_group, volume.super.blocks - group_first_block(group));
}

uint32_t group_of_block(block_t block)
{
    return (block - volume.super.first_block) / volume.super.blocks_per_group;
}

uint32_t group_of_inode(uint32_t inode)
{
    return (inode - 1) / volume.super.inodes_per_group;
}

static bool is_power(uint32_t number, uint32_t base)
{
    while (number % base == 0) {
        number /= base;
    }
    return number == 1;
}

/* The first block after the group's copy of the superblock and descriptors, if it has one. */
static uint64_t after_backup(uint32_t group)
{
    bool has_backup = !(volume.super.write_features & FEATURE_SPARSE_SUPER) || group == 0 ||
                      is_power(group, 3) || is_power(group, 5) || is_power(group, 7);
    uint64_t backup = 1 + volume.descriptor_blocks + volume.super.reserved_descriptor_blocks;
    return group_first_block(group) + (has_backup ? backup : 0);
}

static bool is_in_inode_table(const struct disk_group *descriptor, block_t block)
{
    return block - descriptor->inode_table < volume.inode_table_blocks;
}

static bool is_sound(uint32_t group, const struct disk_group *descriptor)
{
    uint64_t start = after_backup(group);
    uint64_t end = (uint64_t)group_first_block(group) + group_block_count(group);
    return descriptor->block_bitmap >= start && descriptor->block_bitmap < end &&
           descriptor->inode_bitmap >= start && descriptor->inode_bitmap < end &&
           descriptor->inode_table >= start &&
           (uint64_t)descriptor->inode_table + volume.inode_table_blocks <= end &&
           descriptor->block_bitmap != descriptor->inode_bitmap &&
           !is_in_inode_table(descriptor, descriptor->block_bitmap) &&
           !is_in_inode_table(descriptor, descriptor->inode_bitmap) &&
           descriptor->free_blocks <= group_block_count(group) &&
           descriptor->free_inodes <= volume.super.inodes_per_group;
}

/* Linux keeps the superblock's totals right only when it unmounts. */
int groups_load(void)
{
    if (volume.groups_loaded == 0) {
        volume.super.free_blocks = 0;
        volume.super.free_inodes = 0;
    }
    uint32_t end = smaller(volume.groups, volume.groups_loaded + GROUPS_PER_SLICE);
    while (volume.groups_loaded < end) {
        uint32_t group = volume.groups_loaded++;
        const struct disk_group *descriptor = group_read(group);
        if (!descriptor) {
            return -EIO;
        }
        if (!is_sound(group, descriptor)) {
            return volume_corrupt("group", group);
        }
        volume.super.free_blocks += descriptor->free_blocks;
        volume.super.free_inodes += descriptor->free_inodes;
        vacancy_note(group, descriptor);
    }
    return end < volume.groups ? FS_BUSY : 0;
}

uint32_t group_data_run(block_t block)
{
    if (block < volume.super.first_block || block >= volume.super.blocks) {
        return 0;
    }
    uint32_t group = group_of_block(block);
    const struct disk_group *descriptor = group_read(group);
    if (!descriptor || block < after_backup(group) || is_in_inode_table(descriptor, block)) {
        return 0;
    }
    block_t end = group_first_block(group) + group_block_count(group);
    const block_t tables[] = {descriptor->block_bitmap, descriptor->inode_bitmap,
                              descriptor->inode_table};
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++) {
        if (tables[i] >= block && tables[i] < end) {
            end = tables[i];
        }
    }
    return end - block;
}

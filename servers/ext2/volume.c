/* Nothing in a superblock is used before it has been checked here. */
#include "servers/ext2/volume.h"
#include "servers/ext2/cache.h"
#include "servers/ext2/device.h"

#include <errno.h>
#include <limits.h>
#include <riffle/component.h>

#define GROUP_LIMIT UINT16_MAX /* of blocks or inodes: a group counts them in 16 bits */

struct volume volume;

static int refuse(const char *reason)
{
    component_log("cannot mount the root disk: %s", reason);
    return -EINVAL;
}

static bool is_group_size(uint32_t count)
{
    return count != 0 && count <= GROUP_LIMIT && count <= volume.block_size * CHAR_BIT;
}

/* Returns whether the superblock's numbers agree with each other. */
static bool derive_geometry(void)
{
    const struct disk_superblock *super = &volume.super;
    if (super->block_size_log > LARGEST_BLOCK_LOG - SMALLEST_BLOCK_LOG) {
        return false;
    }
    volume.block_size = 1U << (SMALLEST_BLOCK_LOG + super->block_size_log);
    volume.inode_size = super->revision ? super->inode_size : ORIGINAL_INODE_SIZE;
    volume.first_free_inode = super->revision ? super->first_free_inode : ORIGINAL_FIRST_FREE;
    if (!is_group_size(super->blocks_per_group) || !is_group_size(super->inodes_per_group) ||
        super->first_block != SUPERBLOCK_OFFSET / volume.block_size ||
        super->blocks <= super->first_block || volume.inode_size < ORIGINAL_INODE_SIZE ||
        volume.block_size % volume.inode_size != 0) {
        return false;
    }
    volume.groups = divide_up(super->blocks - super->first_block, super->blocks_per_group);
    volume.descriptor_blocks =
        divide_up((uint64_t)volume.groups * sizeof(struct disk_group), volume.block_size);
    volume.inode_table_blocks =
        divide_up((uint64_t)super->inodes_per_group * volume.inode_size, volume.block_size);
    return super->inodes == (uint64_t)volume.groups * super->inodes_per_group &&
           volume.first_free_inode >= ORIGINAL_FIRST_FREE &&
           volume.first_free_inode <= super->inodes &&
           volume.descriptor_blocks < group_block_count(0);
}

static int check_superblock(uint64_t disk_bytes)
{
    if (volume.super.magic != SUPERBLOCK_MAGIC) {
        return refuse("it holds no ext2 file system");
    }
    if (volume.super.revision > LATEST_REVISION) {
        return refuse("its revision is too new");
    }
    int error = features_check(&volume.super);
    if (error) {
        return error;
    }
    if (!derive_geometry()) {
        return refuse("its superblock is corrupt; run e2fsck on it");
    }
    if ((uint64_t)volume.super.blocks * volume.block_size > disk_bytes) {
        return refuse("it is shorter than its file system");
    }
    return 0;
}

int volume_load(void)
{
    struct block_info disk;
    int error = device_open(&disk);
    if (error) {
        return error;
    }
    volume = (struct volume){.is_read_only = disk.is_read_only};
    if (disk.bytes >= SUPERBLOCK_OFFSET + sizeof volume.super) {
        error = device_read(SUPERBLOCK_OFFSET, &volume.super, sizeof volume.super);
    }
    if (!error) {
        error = check_superblock(disk.bytes);
    }
    if (!error) {
        error = cache_open(volume.block_size);
    }
    return error ? error : vacancy_open();
}

int volume_corrupt(const char *what, uint32_t number)
{
    component_log("the root disk is corrupt at %s %u; run e2fsck on it", what, number);
    volume.super.state |= STATE_ERRORS;
    return -EIO;
}

int64_t volume_now_ns(void)
{
    return kernel_time_of_day();
}

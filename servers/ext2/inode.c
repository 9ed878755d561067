/* The inode tables. What a large inode holds beyond the fields that we know is left as it is. */
#include "servers/ext2/inode.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>

#define TABLE_READ_AHEAD 8U

struct place {
    block_t block;
    uint32_t offset;
    uint32_t blocks_left; /* in the table, with this one */
};

static int locate(uint32_t number, struct place *place)
{
    const struct disk_group *group = group_read(group_of_inode(number));
    if (!group) {
        return -EIO;
    }
    uint64_t byte = (uint64_t)((number - 1) % volume.super.inodes_per_group) * volume.inode_size;
    uint32_t index = byte / volume.block_size;
    *place = (struct place){.block = group->inode_table + index,
                            .offset = byte % volume.block_size,
                            .blocks_left = volume.inode_table_blocks - index};
    return 0;
}

static size_t known_bytes(void)
{
    return smaller(volume.inode_size, sizeof(struct disk_inode));
}

uint8_t inode_entry_type(unsigned mode)
{
    static const uint8_t types[(TYPE_MASK >> TYPE_SHIFT) + 1] = {
        [TYPE_REGULAR >> TYPE_SHIFT] = 1,   [TYPE_DIRECTORY >> TYPE_SHIFT] = 2,
        [TYPE_CHARACTER >> TYPE_SHIFT] = 3, [TYPE_BLOCK >> TYPE_SHIFT] = 4,
        [TYPE_FIFO >> TYPE_SHIFT] = 5,      [TYPE_SOCKET >> TYPE_SHIFT] = 6,
        [TYPE_SYMLINK >> TYPE_SHIFT] = 7,
    };
    return types[(mode & TYPE_MASK) >> TYPE_SHIFT];
}

uint64_t inode_size(const struct inode *inode)
{
    uint64_t high = inode_type(inode) == TYPE_REGULAR ? inode->disk.size_high : 0;
    return high << 32 | inode->disk.size;
}

void inode_set_size(struct inode *inode, uint64_t size)
{
    inode->disk.size = (uint32_t)size;
    inode->disk.size_high = (uint32_t)(size >> 32);
}

bool inode_has_blocks(const struct inode *inode)
{
    if (inode_type(inode) == TYPE_SYMLINK) {
        return inode->disk.size >= sizeof inode->disk.pointers;
    }
    return inode_type(inode) == TYPE_REGULAR || inode_type(inode) == TYPE_DIRECTORY;
}

static bool is_sound(const struct inode *inode)
{
    uint64_t size = inode_size(inode);
    if (inode_entry_type(inode->disk.mode) == 0 ||
        (inode->disk.flags & (INODE_EXTENTS | INODE_INLINE_DATA)) ||
        inode->disk.extra_size > volume.inode_size - ORIGINAL_INODE_SIZE) {
        return false;
    }
    switch (inode_type(inode)) {
    case TYPE_DIRECTORY:
        return size % volume.block_size == 0 && size / volume.block_size < volume.super.blocks;
    case TYPE_SYMLINK:
        return size < volume.block_size;
    default:
        return size <= map_size_limit();
    }
}

static bool holds_attributes(const struct inode *inode, const uint8_t *record)
{
    uint32_t end = ORIGINAL_INODE_SIZE + inode->disk.extra_size;
    uint32_t magic = 0;
    if (inode->disk.extra_size != 0 && end + sizeof magic < volume.inode_size) {
        memcpy(&magic, record + end, sizeof magic);
    }
    return magic == ATTRIBUTE_MAGIC;
}

int inode_load_reserved(uint32_t number, struct inode *inode)
{
    if (number == 0 || number > volume.super.inodes) {
        return volume_corrupt("inode", number);
    }
    struct place place;
    if (locate(number, &place)) {
        return -EIO;
    }
    uint32_t count = cache_holds(place.block) ? 1 : smaller(place.blocks_left, TABLE_READ_AHEAD);
    const uint8_t *table = cache_read_run(place.block, &count);
    if (!table) {
        return -EIO;
    }
    *inode = (struct inode){.number = number};
    memcpy(&inode->disk, table + place.offset, known_bytes());
    if (!is_sound(inode)) {
        return volume_corrupt("inode", number);
    }
    inode->holds_attributes = holds_attributes(inode, table + place.offset);
    return 0;
}

int inode_load(uint32_t number, struct inode *inode)
{
    if (number != ROOT_INODE && number < volume.first_free_inode) {
        return volume_corrupt("inode", number);
    }
    return inode_load_reserved(number, inode);
}

int inode_load_named(uint32_t number, struct inode *inode)
{
    int error = inode_load(number, inode);
    return !error && inode->disk.links == 0 ? volume_corrupt("inode", number) : error;
}

const uint8_t *inode_read_record(uint32_t number)
{
    struct place place;
    const uint8_t *table = locate(number, &place) ? NULL : cache_read(place.block);
    return table ? table + place.offset : NULL;
}

struct disk_inode *inode_change_record(uint32_t number)
{
    struct place place;
    uint8_t *table = locate(number, &place) ? NULL : cache_change(place.block, BLOCK_METADATA);
    return table ? (struct disk_inode *)(table + place.offset) : NULL;
}

int inode_store(const struct inode *inode)
{
    struct disk_inode *record = inode_change_record(inode->number);
    if (!record) {
        return -EIO;
    }
    /* After a short inode's own fields come its attributes, of which the copy may be stale. */
    memcpy(record, &inode->disk,
           smaller(ORIGINAL_INODE_SIZE + inode->disk.extra_size, sizeof inode->disk));
    if (inode->disk.flags & (INODE_SYNC | INODE_DIRECTORY_SYNC)) {
        volume.owes_commit = true;
    }
    return 0;
}

int inode_create(const struct fs_create *request, struct inode *inode)
{
    *inode = (struct inode){
        .is_privileged = request->flags & FS_PRIVILEGED,
        .disk = {.mode = request->mode, .extra_size = known_bytes() - ORIGINAL_INODE_SIZE},
    };
    int error =
        allocate_inode(request->directory, inode_type(inode) == TYPE_DIRECTORY, &inode->number);
    if (error) {
        return error;
    }
    struct disk_inode *record = inode_change_record(inode->number);
    if (!record) {
        return -EIO;
    }
    if (record->links != 0) { /* the bitmap is wrong, and this is somebody's file */
        return volume_corrupt("inode", inode->number);
    }
    memset(record, 0, volume.inode_size);

    struct fs_change owner = {
        .fields = FS_FIELD_USER | FS_FIELD_GROUP, .user = request->user, .group = request->group};
    attributes_change(inode, &owner);
    attributes_touch(inode, TIME_ACCESS | TIME_MODIFY | TIME_CHANGE);
    inode->disk.create_time = inode->disk.change_time;
    inode->disk.create_extra = inode->disk.change_extra;
    if (inode_type(inode) == TYPE_CHARACTER || inode_type(inode) == TYPE_BLOCK) {
        inode->disk.pointers[request->device > UINT16_MAX] = request->device;
    }
    return 0;
}

static int release_attribute_block(block_t block)
{
    const struct disk_attribute_header *seen = group_data_run(block) ? cache_read(block) : NULL;
    if (!seen || seen->magic != ATTRIBUTE_MAGIC) {
        return volume_corrupt("block", block);
    }
    if (seen->references <= 1) {
        return allocate_free_blocks(block, 1);
    }
    struct disk_attribute_header *header = cache_change(block, BLOCK_METADATA);
    if (!header) {
        return -EIO;
    }
    header->references--;
    return 0;
}

int inode_free(const struct inode *inode)
{
    struct disk_inode *record = inode_change_record(inode->number);
    if (!record) {
        return -EIO;
    }
    memset(record, 0, volume.inode_size);
    int error = allocate_free_inode(inode->number, inode_type(inode) == TYPE_DIRECTORY);
    if (!error && inode->disk.attribute_block != 0) {
        error = release_attribute_block(inode->disk.attribute_block);
    }
    return error;
}

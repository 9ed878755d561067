/*
 * The entries of a directory. An entry never moves, so its offset serves as a position for readers.
 * A hash tree looks like unused space, so it can be read past; adding a name abandons it.
 */
#include "servers/ext2/directory.h"
#include "servers/ext2/transaction.h"

#include <errno.h>
#include <riffle/ipc.h>
#include <string.h>

static uint32_t size_for_name(uint32_t length)
{
    return divide_up(sizeof(struct disk_entry) + length, ENTRY_ALIGNMENT) * ENTRY_ALIGNMENT;
}

static uint32_t get_size(const struct disk_entry *entry)
{
    bool is_whole = entry->size == ENTRY_WHOLE_BLOCK || entry->size == 0;
    return is_whole && volume.block_size > UINT16_MAX ? volume.block_size : entry->size;
}

static void set_size(struct disk_entry *entry, uint32_t size)
{
    entry->size = smaller(size, ENTRY_WHOLE_BLOCK);
}

static void set_target(struct disk_entry *entry, const struct inode *inode)
{
    bool has_types = volume.super.incompatible_features & FEATURE_FILE_TYPE;
    entry->inode = inode->number;
    entry->type = has_types ? inode_entry_type(inode->disk.mode) : 0;
}

struct cursor directory_cursor(const struct inode *directory, uint64_t first, uint64_t end)
{
    return (struct cursor){.directory = directory,
                           .next = first * volume.block_size,
                           .end = smaller(end * volume.block_size, inode_size(directory))};
}

static int enter_block(struct cursor *cursor)
{
    int error = map_find(cursor->directory, cursor->next / volume.block_size, &cursor->block,
                         &(uint32_t){1});
    if (error || !cursor->block) {
        return error ? error : volume_corrupt("directory", cursor->directory->number);
    }
    const uint8_t *data = cache_read(cursor->block);
    if (!data) {
        return -EIO;
    }
    cursor->entry = (const struct disk_entry *)(data + cursor->offset);
    return 0;
}

int directory_next(struct cursor *cursor)
{
    if (cursor->next >= cursor->end) {
        return 0;
    }
    cursor->previous = cursor->offset;
    cursor->offset = cursor->next & (volume.block_size - 1);
    if (cursor->offset != 0 && cursor->entry) {
        cursor->entry = (const struct disk_entry *)((const uint8_t *)cursor->entry + cursor->size);
    } else if (enter_block(cursor)) {
        return -EIO;
    }
    const struct disk_entry *entry = cursor->entry;
    uint32_t room = volume.block_size - cursor->offset;
    cursor->size = room >= sizeof *entry ? get_size(entry) : 0;
    if (cursor->size == 0 || cursor->size > room || cursor->size % ENTRY_ALIGNMENT != 0 ||
        cursor->size < size_for_name(entry->name_length) ||
        (entry->inode != 0 && entry->name_length == 0)) {
        return volume_corrupt("directory", cursor->directory->number);
    }
    cursor->inode = entry->inode;
    cursor->next += cursor->size;
    return 1;
}

static uint32_t block_index_of(const struct cursor *cursor)
{
    return (cursor->next - 1) / volume.block_size;
}

/* Names in one directory tend to start alike, so the last byte settles most comparisons. */
static bool has_name(const struct disk_entry *entry, const struct name *name)
{
    uint32_t length = name->length;
    return entry->name_length == length && entry->name[length - 1] == name->text[length - 1] &&
           memcmp(entry->name, name->text, length) == 0;
}

static int scan_for_name(struct cursor *cursor, const struct name *name)
{
    int status;
    while ((status = directory_next(cursor)) > 0) {
        if (cursor->inode != 0 && has_name(cursor->entry, name)) {
            return 0;
        }
    }
    return status ? status : -ENOENT;
}

int directory_find(const struct inode *directory, const struct name *name, struct cursor *cursor)
{
    struct index_search search;
    if (!index_search(directory, name, &search)) {
        *cursor = directory_cursor(directory, 0, UINT32_MAX);
        return scan_for_name(cursor, name);
    }
    int error = -ENOENT;
    uint32_t index = 0;
    while (error == -ENOENT && index_next(&search, &index)) {
        *cursor = directory_cursor(directory, index, index + 1);
        error = scan_for_name(cursor, name);
    }
    return error;
}

static struct disk_entry *change_entry(block_t block, uint32_t offset)
{
    uint8_t *data = cache_change(block, BLOCK_METADATA);
    return data ? (struct disk_entry *)(data + offset) : NULL;
}

static uint32_t used_bytes(const struct cursor *cursor)
{
    return cursor->inode ? size_for_name(cursor->entry->name_length) : 0;
}

/* Adds an empty block, and leaves the cursor at its one entry. */
static int grow(struct inode *directory, struct cursor *cursor)
{
    uint64_t size = inode_size(directory);
    uint64_t index = size / volume.block_size;
    block_t block = 0;
    int error = size < INT32_MAX ? map_allocate(directory, index, &block) : -ENOSPC;
    if (error) {
        return error;
    }
    struct disk_entry *entry = cache_replace(block, BLOCK_METADATA);
    if (!entry) {
        return -EIO;
    }
    memset(entry, 0, volume.block_size);
    set_size(entry, volume.block_size);
    inode_set_size(directory, size + volume.block_size);
    *cursor = directory_cursor(directory, index, index + 1);
    return directory_next(cursor) > 0 ? 0 : -EIO;
}

static int find_room(struct inode *directory, uint32_t needed, struct cursor *cursor)
{
    *cursor = directory_cursor(directory, 0, UINT32_MAX);
    cursor->next = index_first_gap(directory);
    int status;
    while ((status = directory_next(cursor)) > 0) {
        if (cursor->size - used_bytes(cursor) >= needed) {
            return 0;
        }
    }
    return status ? status : grow(directory, cursor);
}

int directory_add(struct inode *directory, const struct name *name, const struct inode *inode)
{
    struct cursor cursor;
    int error = find_room(directory, size_for_name(name->length), &cursor);
    if (error) {
        return error;
    }
    uint32_t used = used_bytes(&cursor);
    struct disk_entry *before = change_entry(cursor.block, cursor.offset);
    if (!before) {
        return -EIO;
    }
    struct disk_entry *entry = (struct disk_entry *)((uint8_t *)before + used);
    set_size(before, used);
    set_size(entry, cursor.size - used);
    set_target(entry, inode);
    entry->name_length = name->length;
    memset(entry->name, 0, size_for_name(name->length) - sizeof *entry);
    memcpy(entry->name, name->text, name->length);

    directory->disk.flags &= ~INODE_INDEXED;
    attributes_touch(directory, TIME_MODIFY | TIME_CHANGE);
    index_note_added(directory, name, cursor.next - cursor.size + used);
    return 0;
}

int directory_remove(struct inode *directory, const struct cursor *cursor)
{
    bool is_first = cursor->offset == 0;
    struct disk_entry *entry = change_entry(cursor->block, is_first ? 0 : cursor->previous);
    if (!entry) {
        return -EIO;
    }
    if (is_first) {
        entry->inode = 0;
    } else {
        set_size(entry, get_size(entry) + cursor->size);
    }
    attributes_touch(directory, TIME_MODIFY | TIME_CHANGE);
    index_note_removed(directory, block_index_of(cursor));
    return 0;
}

int directory_retarget(const struct cursor *cursor, const struct inode *inode)
{
    struct disk_entry *entry = change_entry(cursor->block, cursor->offset);
    if (!entry) {
        return -EIO;
    }
    set_target(entry, inode);
    return 0;
}

int directory_check_empty(const struct inode *directory)
{
    struct cursor cursor = directory_cursor(directory, 0, UINT32_MAX);
    int status;
    while ((status = directory_next(&cursor)) > 0) {
        if (cursor.inode != 0 && !is_dot_name(cursor.entry->name, cursor.entry->name_length)) {
            return -ENOTEMPTY;
        }
    }
    return status;
}

static uint8_t listed_type(uint8_t entry_type)
{
    for (unsigned type = 1; entry_type != 0 && type <= TYPE_MASK >> TYPE_SHIFT; type++) {
        if (inode_entry_type(type << TYPE_SHIFT) == entry_type) {
            return type;
        }
    }
    return 0;
}

/* Returns the size of what it wrote: zero if that would be more than `room`. */
static uint32_t list_entry(const struct cursor *cursor, struct fs_entry *listed, uint32_t room)
{
    const struct disk_entry *entry = cursor->entry;
    uint32_t size =
        divide_up(offsetof(struct fs_entry, name) + entry->name_length + 1, FS_ENTRY_ALIGNMENT) *
        FS_ENTRY_ALIGNMENT;
    if (size > room) {
        return 0;
    }
    memset(listed, 0, size);
    listed->inode = entry->inode;
    listed->next = cursor->next;
    listed->size = size;
    listed->type = listed_type(entry->type);
    memcpy(listed->name, entry->name, entry->name_length);
    return size;
}

int64_t directory_list(const struct inode *directory, uint64_t *offset, struct buffer buffer)
{
    uint8_t *list = file_scratch();
    uint32_t room = smaller(buffer.size, STEP_BYTES);
    uint32_t filled = 0;
    /* From the start of the block, because the entry at the offset may have been removed. */
    struct cursor cursor = directory_cursor(directory, *offset / volume.block_size, UINT32_MAX);
    int status;
    while ((status = directory_next(&cursor)) > 0) {
        if (cursor.inode == 0 || cursor.next - cursor.size < *offset) {
            continue;
        }
        uint32_t size = list_entry(&cursor, (struct fs_entry *)(list + filled), room - filled);
        if (size == 0) {
            status = -EINVAL;
            break;
        }
        filled += size;
        *offset = cursor.next;
    }
    if (filled == 0) {
        return status;
    }
    int error = buffer_write(buffer, 0, list, filled);
    return error ? error : (int64_t)filled;
}

/* The entries of a directory, whether it is plain or has a tree that says where to look. */
#include "servers/ext2/tree.h"

#include <errno.h>
#include <string.h>

const struct name dot_name = {.length = 1, .text = "."};
const struct name dot_dot_name = {.length = 2, .text = ".."};

uint32_t entry_size_for(uint32_t name_length)
{
    return divide_up(sizeof(struct disk_entry) + name_length, ENTRY_ALIGNMENT) * ENTRY_ALIGNMENT;
}

static uint32_t get_size(const struct disk_entry *entry)
{
    bool is_whole = entry->size == ENTRY_WHOLE_BLOCK || entry->size == 0;
    return is_whole && volume.block_size > UINT16_MAX ? volume.block_size : entry->size;
}

void entry_set_size(struct disk_entry *entry, uint32_t size)
{
    entry->size = smaller(size, ENTRY_WHOLE_BLOCK);
}

struct binding binding_of(uint32_t inode, unsigned mode)
{
    bool has_types = volume.super.incompatible_features & FEATURE_FILE_TYPE;
    return (struct binding){.inode = inode, .type = has_types ? inode_entry_type(mode) : 0};
}

void entry_write(uint8_t *place, uint32_t size, const struct name *name, struct binding binding)
{
    struct disk_entry *entry = memset(place, 0, entry_size_for(name->length));
    entry_set_size(entry, size);
    entry->inode = binding.inode;
    entry->type = binding.type;
    entry->name_length = name->length;
    memcpy(entry->name, name->text, name->length);
}

struct cursor directory_cursor(const struct inode *directory, uint64_t first, uint64_t end)
{
    return (struct cursor){.directory = directory,
                           .next = first * volume.block_size,
                           .end = smaller(end * volume.block_size, inode_size(directory))};
}

static const uint8_t *read_block(const struct inode *directory, uint64_t offset, block_t *block)
{
    int error = map_find(directory, offset / volume.block_size, block, &(uint32_t){1});
    if (!error && !*block) {
        error = volume_corrupt("directory", directory->number);
    }
    return error ? NULL : cache_read(*block);
}

static bool is_sound(const struct disk_entry *entry, uint32_t size, uint32_t room)
{
    return size <= room && size % ENTRY_ALIGNMENT == 0 &&
           size >= sizeof *entry + entry->name_length &&
           (entry->inode == 0 || entry->name_length != 0);
}

/* Inlined, so that a scan of a block keeps its cursor in registers. */
__attribute__((always_inline)) static inline int advance(struct cursor *cursor)
{
    if (cursor->next >= cursor->end) {
        return 0;
    }
    cursor->previous = cursor->offset;
    cursor->offset = cursor->next & (volume.block_size - 1);
    if (cursor->offset != 0 && cursor->entry) {
        cursor->entry = (const struct disk_entry *)((const uint8_t *)cursor->entry + cursor->size);
    } else {
        block_t block = 0;
        const uint8_t *data = read_block(cursor->directory, cursor->next, &block);
        if (!data) {
            return -EIO;
        }
        cursor->block = block;
        cursor->entry = (const struct disk_entry *)(data + cursor->offset);
    }
    uint32_t room = volume.block_size - cursor->offset;
    if (room < sizeof *cursor->entry || !is_sound(cursor->entry, get_size(cursor->entry), room)) {
        volume_corrupt("directory", cursor->directory->number);
        return -EIO;
    }
    cursor->size = get_size(cursor->entry);
    cursor->inode = cursor->entry->inode;
    cursor->next += cursor->size;
    return 1;
}

int directory_next(struct cursor *cursor)
{
    return advance(cursor);
}

/* Names in one directory tend to start alike, so the last byte settles most comparisons. */
static bool has_name(const struct disk_entry *entry, const struct name *name)
{
    uint32_t length = name->length;
    return entry->name_length == length && entry->name[length - 1] == name->text[length - 1] &&
           memcmp(entry->name, name->text, length) == 0;
}

int directory_scan(struct cursor *cursor, const struct name *name)
{
    struct cursor scan = *cursor;
    int status;
    while ((status = advance(&scan)) > 0) {
        if (scan.inode != 0 && has_name(scan.entry, name)) {
            *cursor = scan;
            return 0;
        }
    }
    return status ? status : -ENOENT;
}

int directory_find(const struct inode *directory, const struct name *name, struct cursor *cursor)
{
    bool is_dot = is_dot_name(name->text, name->length);
    if (is_tree(directory) && !is_dot) {
        int error = tree_find(directory, name, cursor);
        if (error != TREE_DAMAGED) {
            return error;
        }
    }
    *cursor = directory_cursor(directory, 0, is_dot ? 1 : UINT32_MAX);
    return directory_scan(cursor, name);
}

static struct disk_entry *change_entry(block_t block, uint32_t offset)
{
    uint8_t *data = cache_change(block, BLOCK_METADATA);
    return data ? (struct disk_entry *)(data + offset) : NULL;
}

int directory_place(struct cursor cursor, const struct name *name, struct binding binding)
{
    struct cursor scan = cursor;
    uint32_t needed = entry_size_for(name->length);
    uint32_t used = 0;
    do {
        int status = advance(&scan);
        if (status <= 0) {
            return status ? status : -ENOSPC;
        }
        used = scan.inode ? entry_size_for(scan.entry->name_length) : 0;
    } while (scan.size - used < needed);
    struct disk_entry *before = change_entry(scan.block, scan.offset);
    if (!before) {
        return -EIO;
    }
    entry_set_size(before, used);
    entry_write((uint8_t *)before + used, scan.size - used, name, binding);
    return 0;
}

int directory_grow(struct inode *directory, struct new_block *added)
{
    uint64_t size = inode_size(directory) + volume.block_size;
    block_t block = 0;
    added->index = inode_size(directory) / volume.block_size;
    int error = size <= INT32_MAX ? map_allocate(directory, added->index, &block) : -ENOSPC;
    if (error) {
        return error;
    }
    added->data = cache_replace(block, BLOCK_METADATA);
    if (!added->data) {
        return -EIO;
    }
    entry_set_size(memset(added->data, 0, volume.block_size), volume.block_size);
    inode_set_size(directory, size);
    return inode_store(directory);
}

/* A directory gets its tree when it outgrows its first block. */
static int add_to_plain(struct inode *directory, const struct name *name, struct binding binding)
{
    int error = directory_place(directory_cursor(directory, 0, UINT32_MAX), name, binding);
    if (error != -ENOSPC) {
        return error;
    }
    struct cursor parent;
    if (inode_size(directory) == volume.block_size &&
        directory_find(directory, &dot_dot_name, &parent) == 0) {
        error = tree_plant(directory, directory->number, parent.inode);
        return error ? error : tree_add(directory, name, binding);
    }
    struct new_block added;
    error = directory_grow(directory, &added);
    if (!error) {
        entry_write(added.data, volume.block_size, name, binding);
    }
    return error;
}

int directory_add(struct inode *directory, const struct name *name, const struct inode *inode)
{
    struct binding binding = binding_of(inode->number, inode->disk.mode);
    survey_forget(directory->number);
    int error = is_tree(directory) ? tree_add(directory, name, binding) : TREE_DAMAGED;
    if (error == TREE_DAMAGED) {
        directory->disk.flags &= ~INODE_INDEXED;
        error = add_to_plain(directory, name, binding);
    }
    if (!error) {
        attributes_touch(directory, TIME_MODIFY | TIME_CHANGE);
    }
    return error;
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
        entry_set_size(entry, get_size(entry) + cursor->size);
    }
    attributes_touch(directory, TIME_MODIFY | TIME_CHANGE);
    survey_forget(directory->number);
    return 0;
}

int directory_retarget(const struct cursor *cursor, struct binding binding)
{
    struct disk_entry *entry = change_entry(cursor->block, cursor->offset);
    if (!entry) {
        return -EIO;
    }
    entry->inode = binding.inode;
    entry->type = binding.type;
    return 0;
}

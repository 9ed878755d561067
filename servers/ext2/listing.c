/*
 * Lists a directory: the dots, and then the names by rank, so that a reader keeps its place while
 * leaves split and while a plain directory becomes a tree. Only a large directory that can't become
 * one is listed as it lies, by offset; it then stays plain, and there no entry ever moves.
 */
#include "servers/ext2/transaction.h"
#include "servers/ext2/tree.h"

#include <errno.h>
#include <riffle/ipc.h>
#include <string.h>

#define BY_OFFSET (1ULL << 62) /* in a position */

/* One request reads no more of a directory, which may be huge and yet empty. */
#define BLOCKS_PER_REQUEST 256

struct listing {
    struct inode *directory;
    uint64_t position;
    uint8_t *entries;
    uint32_t filled;
    uint32_t room;
};

static uint8_t listed_type(uint8_t entry_type)
{
    for (unsigned type = 1; entry_type != 0 && type <= TYPE_MASK >> TYPE_SHIFT; type++) {
        if (inode_entry_type(type << TYPE_SHIFT) == entry_type) {
            return type;
        }
    }
    return 0;
}

/* Adds the entry and moves on to `next`, or returns -EINVAL if it doesn't fit. */
static int list_entry(struct listing *listing, const struct disk_entry *entry, uint64_t next)
{
    uint32_t size =
        divide_up(offsetof(struct fs_entry, name) + entry->name_length + 1, FS_ENTRY_ALIGNMENT) *
        FS_ENTRY_ALIGNMENT;
    if (size > listing->room - listing->filled) {
        return -EINVAL;
    }
    struct fs_entry *listed = memset(listing->entries + listing->filled, 0, size);
    listed->inode = entry->inode;
    listed->next = next;
    listed->size = size;
    listed->type = listed_type(entry->type);
    memcpy(listed->name, entry->name, entry->name_length);
    listing->filled += size;
    listing->position = next;
    return 0;
}

static int list_dot(struct listing *listing)
{
    struct cursor cursor;
    uint64_t next = listing->position + 1;
    int error = directory_find(listing->directory, next == 1 ? &dot_name : &dot_dot_name, &cursor);
    if (error == -ENOENT) {
        listing->position = next;
        return 0;
    }
    return error ? error : list_entry(listing, cursor.entry, next);
}

/* From the start of the block, because the entry at the offset may have been removed. */
static int list_block(struct listing *listing)
{
    uint64_t offset = listing->position & ~BY_OFFSET;
    uint64_t index = offset / volume.block_size;
    struct cursor cursor = directory_cursor(listing->directory, index, index + 1);
    int status;
    while ((status = directory_next(&cursor)) > 0) {
        if (is_at_name(&cursor) && cursor.next - cursor.size >= offset &&
            list_entry(listing, cursor.entry, BY_OFFSET | cursor.next)) {
            return -EINVAL;
        }
    }
    if (status == 0) {
        listing->position = BY_OFFSET | cursor.end;
    }
    return status;
}

static int list_order(struct listing *listing, struct order *order)
{
    order_sort(order);
    for (uint32_t i = 0; i < order->count && order->entries[i].rank <= order->end; i++) {
        const struct ranked_entry *ranked = &order->entries[i];
        const uint8_t *data = cache_read(ranked->block);
        int error = data ? list_entry(listing, (const struct disk_entry *)(data + ranked->offset),
                                      ranked->rank + 1)
                         : -EIO;
        if (error) {
            return error;
        }
    }
    listing->position = larger(listing->position, order->end);
    return 0;
}

static int list_tree(struct listing *listing)
{
    struct order order;
    int error = tree_gather(listing->directory, listing->position, &order);
    if (error == TREE_DAMAGED) {
        /* A conversion needs the scratch memory, so what is in it must be delivered first. */
        return listing->filled ? FS_BUSY : conversion_prepare(listing->directory);
    }
    return error ? error : list_order(listing, &order);
}

static int list_plain(struct listing *listing)
{
    if (listing->position == RANK_FIRST && conversion_is_due(listing->directory)) {
        conversion_forgo(listing->directory->number);
        listing->position = BY_OFFSET;
        return 0;
    }
    struct order order = order_begin(hash_default_kind(), listing->position);
    int error = order_gather(&order, directory_cursor(listing->directory, 0, UINT32_MAX));
    return error ? error : list_order(listing, &order);
}

static bool is_at_end(const struct listing *listing)
{
    return listing->position >= BY_OFFSET
               ? listing->position - BY_OFFSET >= inode_size(listing->directory)
               : listing->position >= RANK_END;
}

static int list_some(struct listing *listing)
{
    if (listing->position < RANK_FIRST) {
        return list_dot(listing);
    }
    if (listing->position >= BY_OFFSET) {
        return list_block(listing);
    }
    return is_tree(listing->directory) ? list_tree(listing) : list_plain(listing);
}

int64_t directory_list(struct inode *directory, uint64_t *position, struct buffer buffer)
{
    struct listing listing = {.directory = directory,
                              .position = *position,
                              .entries = file_scratch(),
                              .room = smaller(buffer.size, STEP_BYTES)};
    if (inode_size(directory) == 0) {
        return 0;
    }
    int error = conversion_prepare(directory);
    for (int blocks = 0; !error && !is_at_end(&listing); blocks++) {
        error = blocks < BLOCKS_PER_REQUEST ? list_some(&listing) : FS_BUSY;
    }
    *position = listing.position;
    if (listing.filled == 0) {
        return error;
    }
    error = buffer_write(buffer, 0, listing.entries, listing.filled);
    return error ? error : (int64_t)listing.filled;
}

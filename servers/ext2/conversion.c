/*
 * Gives a tree to a large plain directory, such as older releases and mke2fs leave. The names are
 * copied, in slices, into a tree in a nameless file, and one step then swaps the blocks of the two.
 * That file is an orphan throughout, so a crash leaves the directory whole and leaks nothing.
 * Requests for the directory wait meanwhile.
 */
#include "servers/ext2/transaction.h"
#include "servers/ext2/tree.h"

#include <errno.h>
#include <string.h>

/* Up to this size, reading a whole directory is cheap enough. */
#define PLAIN_BYTES (16U << 10)

#define ENTRIES_PER_SLICE 256

/* A tree's leaves are about half full at worst, and it has nodes and indirect blocks too. */
#define ROOM_FACTOR 3

#define FORGONE_LIMIT 64U

static struct conversion {
    uint32_t directory; /* zero if it has been removed */
    uint32_t copy;      /* zero if none is under way */
    uint64_t next;      /* the offset of the first entry that has not been copied */
} conversion;

/* These stay plain until the next mount. Once the list is full, all do. */
static uint32_t forgone[FORGONE_LIMIT];
static uint32_t forgone_count;

static uint32_t damaged_directory;

void conversion_reset(void)
{
    conversion = (struct conversion){.copy = 0};
    forgone_count = 0;
    damaged_directory = 0;
}

static bool is_forgone(uint32_t directory)
{
    for (uint32_t i = 0; i < forgone_count; i++) {
        if (forgone[i] == directory) {
            return true;
        }
    }
    return forgone_count == FORGONE_LIMIT;
}

void conversion_forgo(uint32_t directory)
{
    if (!is_forgone(directory)) {
        forgone[forgone_count++] = directory;
    }
}

void conversion_note_damage(const struct inode *directory)
{
    damaged_directory = directory->number;
}

void conversion_forget(uint32_t directory)
{
    conversion.directory = conversion.directory == directory ? 0 : conversion.directory;
    damaged_directory = damaged_directory == directory ? 0 : damaged_directory;
}

bool conversion_is_due(const struct inode *directory)
{
    return !is_tree(directory) && inode_size(directory) > larger(PLAIN_BYTES, volume.block_size);
}

bool conversion_is_pending(void)
{
    return conversion.copy != 0;
}

static int begin(const struct inode *directory)
{
    struct inode copy;
    int error = inode_create(
        &(struct fs_create){.directory = directory->number, .mode = TYPE_REGULAR}, &copy);
    if (error) {
        return error;
    }
    orphan_add(&copy);
    error = directory_grow(&copy, &(struct new_block){0});
    error = error ? error : tree_plant(&copy, directory->number, directory->number);
    if (error) {
        orphan_finish(&copy);
        return error;
    }
    conversion = (struct conversion){.directory = directory->number, .copy = copy.number};
    return 0;
}

static bool has_room_for(const struct inode *directory)
{
    return volume.super.free_inodes > 0 && allocate_available_blocks(false) / ROOM_FACTOR >
                                               inode_size(directory) / volume.block_size;
}

int conversion_prepare(struct inode *directory)
{
    if (directory->number == damaged_directory) {
        directory->disk.flags &= ~INODE_INDEXED;
        if (transaction_step() == 0 && inode_store(directory) == 0) {
            damaged_directory = 0;
        }
    }
    if (!conversion_is_due(directory)) {
        return 0;
    }
    if (conversion_is_pending()) {
        return directory->number != conversion.directory && is_forgone(directory->number) ? 0
                                                                                          : FS_BUSY;
    }
    if (is_forgone(directory->number) || transaction_step()) {
        return 0;
    }
    if (!has_room_for(directory)) {
        return orphans_are_pending() ? FS_BUSY : 0;
    }
    if (begin(directory)) {
        conversion_forgo(directory->number);
        return 0;
    }
    return FS_BUSY;
}

static int copy_entry(const struct disk_entry *entry, struct inode *copy)
{
    struct binding binding = {.inode = entry->inode, .type = entry->type};
    struct name name = {.length = entry->name_length};
    memcpy(name.text, entry->name, name.length);
    int error = transaction_step();
    return error ? error : tree_add(copy, &name, binding);
}

static int copy_entries(const struct inode *directory, struct inode *copy)
{
    for (int count = 0; count < ENTRIES_PER_SLICE; count++) {
        struct cursor cursor = directory_cursor(directory, 0, UINT32_MAX);
        cursor.next = conversion.next;
        int status = directory_next(&cursor);
        if (status <= 0) {
            return status;
        }
        conversion.next = cursor.next;
        int error = is_at_name(&cursor) ? copy_entry(cursor.entry, copy) : 0;
        if (error) {
            return error;
        }
    }
    return FS_BUSY;
}

/* The parent is looked up last, since the directory may have been moved meanwhile. */
static int swap(struct inode *directory, struct inode *copy)
{
    struct cursor old;
    struct cursor new;
    if (transaction_step() || directory_find(directory, &dot_dot_name, &old) ||
        directory_find(copy, &dot_dot_name, &new) ||
        directory_retarget(&new, binding_of(old.inode, TYPE_DIRECTORY))) {
        return -EIO;
    }
    map_swap(directory, copy);
    directory->disk.flags |= INODE_INDEXED;
    copy->disk.flags &= ~INODE_INDEXED;
    survey_forget(directory->number);
    return inode_store(directory);
}

static int convert(struct inode *copy)
{
    struct inode directory;
    int error = inode_load(conversion.directory, &directory);
    error = error ? error : copy_entries(&directory, copy);
    error = error ? error : swap(&directory, copy);
    if (error && error != FS_BUSY) {
        conversion_forgo(conversion.directory);
    }
    return error;
}

void conversion_advance(void)
{
    struct inode copy;
    if (!conversion_is_pending()) {
        return;
    }
    if (transaction_step() || inode_load(conversion.copy, &copy)) {
        conversion_forgo(conversion.directory);
    } else if (conversion.directory != 0 && convert(&copy) == FS_BUSY) {
        return;
    } else {
        orphan_finish(&copy);
    }
    conversion = (struct conversion){.copy = 0};
}

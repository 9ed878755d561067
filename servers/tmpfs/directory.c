/*
 * An entry is in one hash table of all names, and in its directory's tree, which is ordered by
 * serial. A position in a listing is a serial, so a listing neither skips nor repeats a name
 * however the directory has changed. The tree is a treap: an entry lies above those of lower rank,
 * and ranks that look random keep it shallow. <sys/tree.h> needs pointers, which bulk memory can't
 * hold.
 */
#include "tmpfs.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define FNV_BASIS     2166136261U
#define FNV_PRIME     16777619U
#define GOLDEN_RATIO  0x9e3779b97f4a7c15U /* of 2^64 */
#define TYPE_SHIFT    12
#define LISTING_WORDS 512

enum position {
    POSITION_DOT,
    POSITION_DOT_DOT,
    POSITION_FIRST,
};

static uint32_t last_used;
static uint32_t first_free;
static uint32_t live_count;
static uint64_t next_serial = POSITION_FIRST;

/* The link that holds the number of that name's entry, or that would. */
static uint32_t *find_link(uint32_t directory, const char *text, uint32_t length)
{
    uint32_t hash = (FNV_BASIS ^ directory) * FNV_PRIME;
    for (uint32_t i = 0; i < length; i++) {
        hash = (hash ^ (uint8_t)text[i]) * FNV_PRIME;
    }
    uint32_t *link = &store.buckets[hash % store.bucket_count];
    while (*link) {
        struct entry *entry = &store.entries[*link];
        if (entry->directory == directory && entry->name_length == length &&
            memcmp(entry->name, text, length) == 0) {
            break;
        }
        link = &entry->next_in_bucket;
    }
    return link;
}

struct entry *directory_find(const struct inode *directory, const struct name *name)
{
    uint32_t number = *find_link(directory->attributes.inode, name->text, name->length);
    return number ? &store.entries[number] : NULL;
}

/* Scrambled twice, or a directory that gets every nth serial might get rising ranks. */
static uint64_t rank_of(uint32_t number)
{
    uint64_t rank = store.entries[number].serial * GOLDEN_RATIO;
    return __builtin_bswap64(rank) * GOLDEN_RATIO;
}

static void append_to_tree(struct inode *directory, uint32_t number)
{
    uint32_t *link = &directory->top_entry;
    while (*link && rank_of(*link) > rank_of(number)) {
        link = &store.entries[*link].later;
    }
    store.entries[number].earlier = *link;
    *link = number;
}

static void remove_from_tree(struct inode *directory, const struct entry *entry)
{
    uint32_t *link = &directory->top_entry;
    for (struct entry *above; (above = &store.entries[*link]) != entry;) {
        link = entry->serial < above->serial ? &above->earlier : &above->later;
    }
    uint32_t earlier = entry->earlier;
    uint32_t later = entry->later;
    while (earlier && later) {
        if (rank_of(earlier) > rank_of(later)) {
            *link = earlier;
            link = &store.entries[earlier].later;
            earlier = *link;
        } else {
            *link = later;
            link = &store.entries[later].earlier;
            later = *link;
        }
    }
    *link = earlier ? earlier : later;
}

int directory_add(struct inode *directory, const struct name *name, const struct inode *inode)
{
    if (!store_has_room(live_count, store.record_count - 1) ||
        (first_free == 0 && !store_may_grow())) {
        return -ENOSPC;
    }
    live_count++;
    uint32_t number = first_free ? first_free : ++last_used;
    struct entry *entry = &store.entries[number];
    first_free = entry->next_free;
    *entry = (struct entry){.serial = next_serial++,
                            .directory = directory->attributes.inode,
                            .inode = inode->attributes.inode,
                            .name_length = name->length};
    memcpy(entry->name, name->text, name->length);
    *find_link(entry->directory, name->text, name->length) = number;
    append_to_tree(directory, number);
    inode_mark_modified(directory);
    return 0;
}

void directory_remove(struct inode *directory, struct entry *entry)
{
    *find_link(entry->directory, entry->name, entry->name_length) = entry->next_in_bucket;
    remove_from_tree(directory, entry);
    live_count--;
    entry->next_free = first_free;
    first_free = (uint32_t)(entry - store.entries);
    inode_mark_modified(directory);
}

/* The first at that position or after it, or none. */
static uint32_t entry_at(const struct inode *directory, uint64_t position)
{
    uint32_t found = 0;
    for (uint32_t number = directory->top_entry; number;) {
        const struct entry *entry = &store.entries[number];
        found = entry->serial >= position ? number : found;
        number = entry->serial >= position ? entry->earlier : entry->later;
    }
    return found;
}

/* Fills in `record` with what is at the position, if there is anything and it fits. */
static int describe(const struct inode *directory, uint64_t position, struct fs_entry *record,
                    size_t room)
{
    const char *text = "..";
    size_t length = position + 1;
    uint32_t inode = position == POSITION_DOT ? directory->attributes.inode : directory->parent;
    uint64_t next = position + 1;
    if (position >= POSITION_FIRST) {
        uint32_t number = entry_at(directory, position);
        if (number == 0) {
            return 0;
        }
        const struct entry *entry = &store.entries[number];
        text = entry->name;
        length = entry->name_length;
        inode = entry->inode;
        next = entry->serial + 1;
    }
    size_t size =
        (offsetof(struct fs_entry, name) + length + FS_ENTRY_ALIGNMENT) & -FS_ENTRY_ALIGNMENT;
    if (size > room) {
        return -EINVAL;
    }
    memset(record, 0, size);
    record->inode = inode;
    record->next = next;
    record->size = (uint16_t)size;
    record->type = store.inodes[inode].attributes.mode >> TYPE_SHIFT;
    memcpy(record->name, text, length);
    return (int)size;
}

int64_t directory_list(const struct inode *directory, uint64_t *position, struct buffer entries)
{
    uint64_t listing[LISTING_WORDS];
    size_t room = entries.size < sizeof listing ? entries.size : sizeof listing;
    size_t used = 0;
    for (;;) {
        struct fs_entry *record = (struct fs_entry *)((char *)listing + used);
        int size = describe(directory, *position, record, room - used);
        if (size <= 0) {
            int error = used > 0 ? buffer_write(entries, 0, listing, used) : size;
            return error ? error : (int64_t)used;
        }
        used += (size_t)size;
        *position = record->next;
    }
}

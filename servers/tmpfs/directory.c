/*
 * An entry is in its directory's list, oldest first, and in one hash table of all names. A position
 * in a listing names the next entry by both serial and number. So a listing resumes at once, and
 * neither skips nor repeats a name however the directory has changed.
 */
#include "tmpfs.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define FNV_BASIS     2166136261U
#define FNV_PRIME     16777619U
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
static uint64_t last_serial;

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

int directory_add(struct inode *directory, const struct name *name, const struct inode *inode)
{
    if (!store_has_room(live_count, store.record_count - 1) ||
        (first_free == 0 && !store_may_grow())) {
        return -ENOSPC;
    }
    live_count++;
    uint32_t number = first_free ? first_free : ++last_used;
    struct entry *entry = &store.entries[number];
    first_free = entry->next;
    *entry = (struct entry){.serial = ++last_serial,
                            .directory = directory->attributes.inode,
                            .inode = inode->attributes.inode,
                            .previous = directory->last_entry,
                            .name_length = name->length};
    memcpy(entry->name, name->text, name->length);
    *find_link(entry->directory, name->text, name->length) = number;
    *(entry->previous ? &store.entries[entry->previous].next : &directory->first_entry) = number;
    directory->last_entry = number;
    inode_mark_modified(directory);
    return 0;
}

void directory_remove(struct inode *directory, struct entry *entry)
{
    uint32_t previous = entry->previous;
    uint32_t next = entry->next;
    *find_link(entry->directory, entry->name, entry->name_length) = entry->next_in_bucket;
    *(previous ? &store.entries[previous].next : &directory->first_entry) = next;
    *(next ? &store.entries[next].previous : &directory->last_entry) = previous;
    live_count--;
    entry->serial = 0;
    entry->next = first_free;
    first_free = (uint32_t)(entry - store.entries);
    inode_mark_modified(directory);
}

/* Past the last entry comes whichever is made next. */
static uint64_t position_of(uint32_t number)
{
    uint64_t serial = number ? store.entries[number].serial : last_serial + 1;
    return serial << RECORD_BITS | number;
}

static uint32_t entry_at(const struct inode *directory, uint64_t position)
{
    uint64_t serial = position >> RECORD_BITS;
    uint32_t number = position % (1U << RECORD_BITS);
    if (serial != 0 && number <= last_used && store.entries[number].serial == serial &&
        store.entries[number].directory == directory->attributes.inode) {
        return number;
    }
    if (store.entries[directory->last_entry].serial < serial) {
        return 0;
    }
    number = directory->first_entry;
    while (number && store.entries[number].serial < serial) {
        number = store.entries[number].next;
    }
    return number;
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
        next = position_of(entry->next);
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

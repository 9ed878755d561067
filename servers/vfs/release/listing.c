/*
 * First come the dots and the release's names, each as whatever file has it now, and then the
 * disk's other names. So a name is listed once, even if the user's file takes it over meanwhile. A
 * position counts the first kind, and is then the disk's own position, plus that count.
 */
#include "listing.h"

#include "merge.h"
#include "servers/vfs/buffer.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#define DOTS        2
#define TYPE_SHIFT  12
#define BATCH_WORDS 512

struct batch {
    uint64_t words[BATCH_WORDS];
    uint32_t room;
    uint32_t size;
};

static struct fs_entry *entry_at(struct batch *batch, uint32_t offset)
{
    return (struct fs_entry *)((uint8_t *)batch->words + offset);
}

/* -EINVAL if it doesn't fit. A name that nothing has adds nothing. */
static int add_name(struct batch *batch, struct node directory, uint64_t position)
{
    const struct release_entry *own = image_entry(merge_directory_of(directory));
    struct name name = {.text = "..", .length = (uint32_t)position + 1};
    if (position >= DOTS) {
        name = image_name((uint32_t)(own->start + position - DOTS));
    }
    struct node node = directory;
    struct fs_attributes attributes;
    int error = position == 0 ? 0 : node_lookup(directory, &name, &node);
    error = error ? error : node_attributes(node, &attributes);
    uint32_t size =
        __builtin_align_up(offsetof(struct fs_entry, name) + name.length + 1, FS_ENTRY_ALIGNMENT);
    if (error) {
        return error == -ENOENT ? 0 : error;
    }
    if (size > batch->room - batch->size) {
        return -EINVAL;
    }
    struct fs_entry *entry = memset(entry_at(batch, batch->size), 0, size);
    entry->inode = node.inode;
    entry->next = position + 1;
    entry->size = (uint16_t)size;
    entry->type = attributes.mode >> TYPE_SHIFT;
    memcpy(entry->name, name.text, name.length);
    batch->size += size;
    return 0;
}

static bool was_listed(uint32_t folder, const char *name)
{
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
           image_find(folder, name, strlen(name)) != 0;
}

/* Fills an empty batch, unless the directory has ended. */
static int add_own_names(struct batch *batch, struct node directory, uint64_t *position,
                         uint64_t first)
{
    uint32_t folder = merge_directory_of(directory);
    while (batch->size == 0) {
        uint64_t own_position = *position - first;
        int64_t size =
            node_read_own_entries(directory, &own_position, buffer_out(batch->words, batch->room));
        *position = own_position + first;
        if (size <= 0) {
            return (int)size;
        }
        for (uint32_t offset = 0; offset < size;) {
            struct fs_entry *entry = entry_at(batch, offset);
            uint32_t entry_size = entry->size;
            entry->next += first;
            if (!was_listed(folder, entry->name)) {
                memmove(entry_at(batch, batch->size), entry, entry_size);
                batch->size += entry_size;
            }
            offset += entry_size;
        }
    }
    return 0;
}

int64_t listing_read(struct node directory, uint64_t *position, struct buffer entries)
{
    struct batch batch = {.room = MIN(entries.size, sizeof batch.words)};
    uint64_t first_own = DOTS + image_entry(merge_directory_of(directory))->size;
    uint64_t next = *position;
    int error = 0;
    while (!error && next < first_own) {
        error = add_name(&batch, directory, next);
        next += !error;
    }
    if (!error && batch.size == 0 && !image_has(directory)) {
        error = add_own_names(&batch, directory, &next, first_own);
    }
    if (batch.size > 0) {
        error = buffer_fill(entries, 0, batch.words, batch.size);
    }
    if (!error || error == FS_BUSY) {
        *position = next;
    }
    return error ? error : (int64_t)batch.size;
}

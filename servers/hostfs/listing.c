/* A position in a directory is the host's own, so it is as stable as the host makes it. */
#include "hostfs.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#define BATCH_BYTES   4096
#define MOST_ATTEMPTS 16

static uint32_t size_of(const struct name *name)
{
    uint32_t size = offsetof(struct fs_entry, name) + name->length + 1;
    return (size + FS_ENTRY_ALIGNMENT - 1) / FS_ENTRY_ALIGNMENT * FS_ENTRY_ALIGNMENT;
}

/* Passes on as many of the host's entries as fit. */
static int64_t convert(struct share *share, uint64_t *position, struct buffer entries)
{
    uint64_t batch[BATCH_BYTES / sizeof(uint64_t)] = {0};
    uint32_t size = 0;
    struct host_entry found;
    int has_more = 0;
    while ((has_more = host_next_entry(&found)) > 0 &&
           size_of(&found.name) <= entries.size - size) {
        struct fs_entry *entry = (struct fs_entry *)&batch[size / sizeof *batch];
        entry->inode = inode_number_for(share, found.identity);
        entry->next = found.next;
        entry->size = (uint16_t)size_of(&found.name);
        entry->type = found.type;
        memcpy(entry->name, found.name.text, found.name.length);
        size += entry->size;
        *position = found.next;
    }
    if (size == 0) {
        return has_more > 0 ? -EINVAL : has_more;
    }
    int error = buffer_write(entries, 0, batch, size);
    return error ? error : (int64_t)size;
}

/* QEMU examines each entry by its path, and gives up if one has just gone. */
static int fetch(struct share *share, handle_t directory, uint64_t position, uint32_t size)
{
    int error = -ENOENT;
    for (int attempt = 0; attempt < MOST_ATTEMPTS && error == -ENOENT; attempt++) {
        error = host_list(share, directory, position, size >> attempt);
    }
    return error;
}

bool listing_find(struct share *share, handle_t directory, uint64_t identity, struct name *name)
{
    handle_t handle = NO_HANDLE;
    struct host_entry entry = {.next = 0};
    bool is_found = false;
    bool goes_on = host_open(share, directory, SHARE_FOR_READING, &handle) == 0;
    while (goes_on && !is_found && fetch(share, handle, entry.next, BATCH_BYTES) == 0) {
        goes_on = false;
        while (!is_found && host_next_entry(&entry) > 0) {
            goes_on = true;
            is_found = entry.identity == identity && !name_is_dots(&entry.name);
        }
    }
    host_close(share, handle);
    *name = entry.name;
    return is_found;
}

static int64_t list(struct inode *directory, uint64_t *position, struct buffer entries)
{
    entries.size = MIN(entries.size, BATCH_BYTES);
    int error = fetch(directory->share, directory->opened[USE_READ], *position, entries.size);
    return error ? error : convert(directory->share, position, entries);
}

/*
 * QEMU would examine the entries at the directory's old path, so one that the host has moved is
 * opened anew. getcwd reads directories that nobody has opened.
 */
static int open_for_listing(struct inode *directory)
{
    handle_t path = NO_HANDLE;
    int error = attributes_locate(directory, &path);
    if (!error && path != directory->opened_path) {
        open_again(directory);
    }
    return error ? error : open_for(directory, SHARE_FOR_READING);
}

int64_t serve_fs_read_directory(const struct message *, const struct fs_transfer *transfer,
                                struct fs_position *position, struct buffer entries)
{
    struct inode *directory = NULL;
    int error = inode_find(transfer->inode, &directory);
    if (error || !S_ISDIR(directory->status.attributes.mode)) {
        return error ? error : -ENOTDIR;
    }
    position->next = transfer->offset;
    error = open_for_listing(directory);
    if (error == -ESTALE && directory->status.attributes.links == 0) {
        return 0;
    }
    int64_t result = error ? error : list(directory, &position->next, entries);
    if (!directory->is_held) {
        open_close_all(directory);
    }
    return result;
}

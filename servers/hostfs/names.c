/* The requests about names. vfs has looked each one up in the same call, so its place is fresh. */
#include "hostfs.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* A name in a directory, which need not exist. */
struct entry {
    struct inode *directory;
    handle_t path; /* the directory's */
    struct name name;
};

static int read_entry(uint32_t directory, struct buffer text, struct entry *entry)
{
    struct name *name = &entry->name;
    if (text.size == 0 || text.size > FS_NAME_MAX) {
        return -EINVAL;
    }
    name->length = text.size;
    int error = buffer_read(text, 0, name->text, name->length);
    if (error || memchr(name->text, '/', name->length) || memchr(name->text, '\0', name->length)) {
        return error ? error : -EINVAL;
    }
    error = inode_find(directory, &entry->directory);
    if (error || !S_ISDIR(entry->directory->status.attributes.mode)) {
        return error ? error : -ENOTDIR;
    }
    error = place_recall(entry->directory, &entry->path);
    return error == -ESTALE ? -ENOENT : error;
}

static int look_up(const struct entry *entry, struct inode **found)
{
    if (!name_is_dots(&entry->name)) {
        return place_look_up(entry->directory, &entry->name, found);
    }
    /* The host never sees these two. The root has no place, and is its own parent. */
    const struct place *place = LIST_FIRST(&entry->directory->places);
    *found = entry->name.length == strlen("..") && place ? place->directory : entry->directory;
    return attributes_refresh(*found);
}

static int describe(const struct entry *entry, struct fs_attributes *reply)
{
    struct inode *found = NULL;
    int error = look_up(entry, &found);
    if (!error) {
        *reply = attributes_of(found);
    }
    return error;
}

int64_t serve_fs_lookup(const struct message *, const struct fs_inode *directory,
                        struct fs_attributes *reply, struct buffer name)
{
    struct entry entry;
    int error = read_entry(directory->inode, name, &entry);
    return error ? error : describe(&entry, reply);
}

static int create_regular(const struct entry *entry, uint32_t mode, struct fs_attributes *reply)
{
    struct share *share = entry->directory->share;
    handle_t handle = NO_HANDLE;
    struct status status;
    int error = host_create(share, entry->path, &entry->name, mode, &handle);
    error = error ? error : host_status(share, handle, &status);
    struct inode *file = error ? NULL : inode_for(share, &status);
    if (!file) {
        host_close(share, handle);
        return error ? error : -ENFILE;
    }
    open_adopt(file, handle);
    *reply = attributes_of(file);
    return place_add(entry->directory, &entry->name, file, NO_HANDLE);
}

int64_t serve_fs_create(const struct message *, const struct fs_create *create,
                        struct fs_attributes *reply, struct buffer name, struct buffer target)
{
    struct entry entry;
    int error = read_entry(create->directory, name, &entry);
    if (error) {
        return error;
    }
    if (S_ISREG(create->mode)) {
        return create_regular(&entry, create->mode, reply);
    }
    error = host_make(entry.directory->share, entry.path, &entry.name, create->mode, target);
    return error ? error : describe(&entry, reply);
}

int64_t serve_fs_link(const struct message *, const struct fs_link *link,
                      struct fs_attributes *reply, struct buffer name)
{
    struct entry entry;
    struct inode *file = NULL;
    handle_t path = NO_HANDLE;
    int error = read_entry(link->directory, name, &entry);
    error = error ? error : inode_find(link->inode, &file);
    if (error || file->share != entry.directory->share) {
        return error ? error : -EXDEV;
    }
    error = place_recall(file, &path);
    error = error ? error : host_link(file->share, entry.path, &entry.name, path);
    return error ? error : describe(&entry, reply);
}

/* After the host has taken a name away. Leaves zeros in `reply` if no such name is known. */
static void note_removal(const struct entry *entry, struct fs_attributes *reply)
{
    struct place *place = place_find(entry->directory, &entry->name);
    if (!place) {
        return;
    }
    struct inode *file = place->file;
    struct fs_attributes *attributes = &file->status.attributes;
    place_remove(place);
    attributes->links =
        S_ISDIR(attributes->mode) || attributes->links == 0 ? 0 : attributes->links - 1;
    if (attributes->links == 0 && file->is_held) {
        inode_disown(file);
    }
    *reply = attributes_of(file);
}

static int remove_name(uint32_t directory, struct buffer name, bool is_directory,
                       struct fs_attributes *reply)
{
    struct entry entry;
    int error = read_entry(directory, name, &entry);
    error =
        error ? error : host_unlink(entry.directory->share, entry.path, &entry.name, is_directory);
    if (!error) {
        note_removal(&entry, reply);
    }
    return error;
}

int64_t serve_fs_unlink(const struct message *, const struct fs_remove *remove,
                        struct fs_attributes *reply, struct buffer name)
{
    return remove_name(remove->directory, name, false, reply);
}

int64_t serve_fs_remove_directory(const struct message *, const struct fs_remove *remove,
                                  struct fs_attributes *reply, struct buffer name)
{
    return remove_name(remove->directory, name, true, reply);
}

/* If there is no memory for the new place, the next look-up makes it. */
static void note_move(const struct entry *from, const struct entry *to)
{
    struct place *place = place_find(from->directory, &from->name);
    if (place) {
        struct inode *file = place->file;
        bool has_followed = place->origin == from->path;
        handle_t path = has_followed ? place->path : NO_HANDLE;
        place->path = has_followed ? NO_HANDLE : place->path;
        place_remove(place);
        place_add(to->directory, &to->name, file, path);
    }
}

int64_t serve_fs_rename(const struct message *, const struct fs_rename *rename,
                        struct fs_attributes *reply, struct buffer name, struct buffer new_name)
{
    struct entry from;
    struct entry to;
    int error = read_entry(rename->old_directory, name, &from);
    error = error ? error : read_entry(rename->new_directory, new_name, &to);
    if (error || from.directory->share != to.directory->share) {
        return error ? error : -EXDEV;
    }
    error = host_rename(to.directory->share, from.path, &from.name, to.path, &to.name);
    if (!error) {
        note_removal(&to, reply);
        note_move(&from, &to);
    }
    return error;
}

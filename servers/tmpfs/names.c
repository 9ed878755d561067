/* A request makes every check, and takes what room it needs, before it changes anything. */
#include "tmpfs.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define MOST_LINKS 65000

/* A name in a directory, and what it names if anything. */
struct place {
    struct inode *directory;
    struct name name;
    struct entry *entry; /* none for "." and ".." */
    struct inode *inode;
};

static bool is_directory(const struct inode *inode)
{
    return S_ISDIR(inode->attributes.mode);
}

static int find_place(struct place *place, uint32_t directory, struct buffer text)
{
    *place = (struct place){.directory = inode_find(directory), .name = {.length = text.size}};
    if (!place->directory || !is_directory(place->directory)) {
        return -ENOTDIR;
    }
    if (place->directory->attributes.links == 0 || text.size == 0) {
        return -ENOENT;
    }
    struct name *name = &place->name;
    int error =
        text.size > FS_NAME_MAX ? -ENAMETOOLONG : buffer_read(text, 0, name->text, text.size);
    if (error) {
        return error;
    }
    if (name->length <= 2 && memcmp(name->text, "..", name->length) == 0) {
        place->inode = inode_find(name->length == 1 ? directory : place->directory->parent);
        return 0;
    }
    place->entry = directory_find(place->directory, name);
    place->inode = place->entry ? inode_find(place->entry->inode) : NULL;
    return 0;
}

static int find_free_place(struct place *place, uint32_t directory, struct buffer text)
{
    int error = find_place(place, directory, text);
    return error || !place->inode ? error : -EEXIST;
}

static int find_entry(struct place *place, uint32_t directory, struct buffer text)
{
    int error = find_place(place, directory, text);
    return error || place->entry ? error : -ENOENT;
}

int64_t serve_fs_lookup(const struct message *, const struct fs_inode *directory,
                        struct fs_attributes *reply, struct buffer name)
{
    struct place place;
    int error = find_place(&place, directory->inode, name);
    if (error || !place.inode) {
        return error ? error : -ENOENT;
    }
    *reply = attributes_tell(&place.inode->attributes);
    return 0;
}

int64_t serve_fs_create(const struct message *, const struct fs_create *create,
                        struct fs_attributes *reply, struct buffer name, struct buffer target)
{
    store.is_privileged = create->flags & FS_PRIVILEGED;
    struct place place;
    int error = find_free_place(&place, create->directory, name);
    if (error || (create->mode & S_IFMT) == 0) {
        return error ? error : -EINVAL;
    }
    if (S_ISDIR(create->mode) && place.directory->attributes.links >= MOST_LINKS) {
        return -EMLINK;
    }
    struct inode *inode = inode_create(create, place.directory->volume);
    if (!inode) {
        return -ENOSPC;
    }
    int64_t result = S_ISLNK(create->mode) ? contents_write(inode, 0, target) : 0;
    error = result < 0 ? (int)result : directory_add(place.directory, &place.name, inode);
    if (error) {
        inode_free(inode);
        return error;
    }
    inode->attributes.links = is_directory(inode) ? 2 : 1;
    place.directory->attributes.links += is_directory(inode);
    *reply = attributes_tell(&inode->attributes);
    return 0;
}

int64_t serve_fs_link(const struct message *, const struct fs_link *link,
                      struct fs_attributes *reply, struct buffer name)
{
    store.is_privileged = link->flags & FS_PRIVILEGED;
    struct inode *inode = inode_find(link->inode);
    struct place place;
    int error = find_free_place(&place, link->directory, name);
    if (error || !inode || inode->attributes.links == 0) {
        return error ? error : -ENOENT;
    }
    if (is_directory(inode) || inode->attributes.links >= MOST_LINKS) {
        return is_directory(inode) ? -EPERM : -EMLINK;
    }
    error = directory_add(place.directory, &place.name, inode);
    if (!error) {
        inode->attributes.links++;
        inode->attributes.change_ns = place.directory->attributes.change_ns;
        *reply = attributes_tell(&inode->attributes);
    }
    return error;
}

static int check_removal(const struct inode *inode, bool expects_directory)
{
    if (is_directory(inode) != expects_directory) {
        return expects_directory ? -ENOTDIR : -EISDIR;
    }
    return inode->top_entry ? -ENOTEMPTY : 0;
}

static void remove_name(const struct place *place, uint32_t flags, struct fs_attributes *reply)
{
    struct inode *inode = place->inode;
    directory_remove(place->directory, place->entry);
    place->directory->attributes.links -= is_directory(inode);
    inode->attributes.links -= is_directory(inode) ? 2 : 1;
    inode->attributes.change_ns = place->directory->attributes.change_ns;
    *reply = attributes_tell(&inode->attributes);
    if (inode->attributes.links == 0 && !(flags & FS_KEEP)) {
        inode_free(inode);
    }
}

static int remove_entry(const struct fs_remove *remove, struct buffer name, bool wants_directory,
                        struct fs_attributes *reply)
{
    struct place place;
    int error = find_entry(&place, remove->directory, name);
    error = error ? error : check_removal(place.inode, wants_directory);
    if (!error) {
        remove_name(&place, remove->flags, reply);
    }
    return error;
}

int64_t serve_fs_unlink(const struct message *, const struct fs_remove *remove,
                        struct fs_attributes *reply, struct buffer name)
{
    return remove_entry(remove, name, false, reply);
}

int64_t serve_fs_remove_directory(const struct message *, const struct fs_remove *remove,
                                  struct fs_attributes *reply, struct buffer name)
{
    return remove_entry(remove, name, true, reply);
}

static bool is_within(const struct inode *directory, const struct inode *ancestor)
{
    while (directory != ancestor && directory->attributes.inode != directory->volume) {
        directory = &store.inodes[directory->parent];
    }
    return directory == ancestor;
}

static int check_rename(const struct place *from, const struct place *to)
{
    bool adds_link = is_directory(from->inode) && from->directory != to->directory;
    if (adds_link && is_within(to->directory, from->inode)) {
        return -EINVAL;
    }
    if (to->inode) {
        return to->entry ? check_removal(to->inode, is_directory(from->inode)) : -EINVAL;
    }
    return adds_link && to->directory->attributes.links >= MOST_LINKS ? -EMLINK : 0;
}

int64_t serve_fs_rename(const struct message *, const struct fs_rename *rename,
                        struct fs_attributes *reply, struct buffer name, struct buffer new_name)
{
    struct place from;
    struct place to;
    int error = find_entry(&from, rename->old_directory, name);
    error = error ? error : find_place(&to, rename->new_directory, new_name);
    if (error || from.inode == to.inode) {
        return error;
    }
    error = check_rename(&from, &to);
    if (error) {
        return error;
    }
    if (to.inode) {
        remove_name(&to, rename->flags, reply);
    }
    /* The new entry takes the old one's record, so it can't lack room. */
    directory_remove(from.directory, from.entry);
    directory_add(to.directory, &to.name, from.inode);
    from.directory->attributes.links -= is_directory(from.inode);
    to.directory->attributes.links += is_directory(from.inode);
    from.inode->parent = rename->new_directory;
    from.inode->attributes.change_ns = to.directory->attributes.change_ns;
    return 0;
}

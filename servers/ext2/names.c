/*
 * Making, removing and changing names. Each operation is one step: it makes its checks, then takes
 * whatever space it needs, and only then changes anything that it could not undo.
 */
#include "servers/ext2/directory.h"

#include <errno.h>

static bool is_directory(const struct inode *inode)
{
    return inode_type(inode) == TYPE_DIRECTORY;
}

int names_look_up(const struct inode *directory, const struct name *name, struct inode *inode)
{
    struct cursor cursor;
    int error = directory_find(directory, name, &cursor);
    return error ? error : inode_load_named(cursor.inode, inode);
}

static int check_absent(const struct inode *directory, const struct name *name)
{
    struct cursor cursor;
    int error = directory_find(directory, name, &cursor);
    if (error == -ENOENT) {
        return 0;
    }
    return error ? error : -EEXIST;
}

static int store_both(const struct inode *first, const struct inode *second)
{
    int error = inode_store(first);
    return error ? error : inode_store(second);
}

static int fill(struct inode *inode, const struct inode *parent, struct buffer target)
{
    if (is_directory(inode)) {
        int error = directory_add(inode, &dot_name, inode);
        return error ? error : directory_add(inode, &dot_dot_name, parent);
    }
    return inode_type(inode) == TYPE_SYMLINK ? file_set_target(inode, target) : 0;
}

int names_create(struct inode *directory, const struct name *name, const struct fs_create *request,
                 struct buffer target, struct inode *inode)
{
    if (request->mode > UINT16_MAX || inode_entry_type(request->mode) == 0) {
        return -EINVAL;
    }
    int error = check_absent(directory, name);
    bool makes_directory = (request->mode & TYPE_MASK) == TYPE_DIRECTORY;
    if (!error && makes_directory && directory->disk.links >= LINK_LIMIT) {
        error = -EMLINK;
    }
    if (!error) {
        error = inode_create(request, inode);
    }
    if (error) {
        return error;
    }
    error = attributes_inherit(inode, directory);
    if (!error) {
        error = fill(inode, directory, target);
    }
    if (!error) {
        error = directory_add(directory, name, inode);
    }
    if (error) {
        orphan_add(inode);
        orphan_finish(inode);
        return error;
    }
    inode->disk.links = 1 + makes_directory;
    directory->disk.links += makes_directory;
    return store_both(inode, directory);
}

int names_link(struct inode *directory, const struct name *name, struct inode *inode)
{
    int error = check_absent(directory, name);
    if (error) {
        return error;
    }
    if (is_directory(inode)) {
        return -EPERM;
    }
    if (inode->disk.links == 0 || inode->disk.links >= LINK_LIMIT) {
        return inode->disk.links ? -EMLINK : -ENOENT;
    }
    error = directory_add(directory, name, inode);
    if (error) {
        return error;
    }
    inode->disk.links++;
    attributes_touch(inode, TIME_CHANGE);
    return store_both(inode, directory);
}

/* Finds an entry that is to be removed or changed, and loads its inode. */
static int find_child(const struct inode *directory, const struct name *name, struct cursor *cursor,
                      struct inode *inode)
{
    if (is_dot_name(name->text, name->length)) {
        return -EINVAL;
    }
    int error = directory_find(directory, name, cursor);
    if (!error && (cursor->inode == directory->number || cursor->inode == ROOT_INODE)) {
        return volume_corrupt("directory", directory->number);
    }
    error = error ? error : inode_load_named(cursor->inode, inode);
    return !error && orphan_is_being_cut(inode) ? FS_BUSY : error;
}

/* Whether the inode may lose its name to an operation that is meant for this kind of file. */
static int check_removable(const struct inode *inode, bool expects_directory)
{
    if (is_directory(inode) != expects_directory) {
        return expects_directory ? -ENOTDIR : -EISDIR;
    }
    return expects_directory ? survey_check_empty(inode) : 0;
}

/* A directory's count can be too low on a corrupt disk, and must not reach zero for that. */
static void lose_subdirectory(struct inode *directory)
{
    directory->disk.links -= directory->disk.links > 2;
}

static int drop_link(struct inode *directory, struct inode *inode)
{
    if (is_directory(inode)) {
        lose_subdirectory(directory);
        conversion_forget(inode->number);
        survey_forget(inode->number);
        survey_forget_ancestry(inode->number);
        inode_set_size(inode, 0);
        inode->disk.links = 0;
    } else {
        inode->disk.links--;
    }
    if (inode->disk.links == 0) {
        orphan_add(inode);
    }
    attributes_touch(inode, TIME_CHANGE);
    return store_both(inode, directory);
}

static int remove_name(struct inode *directory, const struct name *name, struct inode *inode,
                       bool expects_directory)
{
    struct cursor cursor;
    int error = find_child(directory, name, &cursor, inode);
    if (!error) {
        error = check_removable(inode, expects_directory);
    }
    if (!error) {
        error = directory_remove(directory, &cursor);
    }
    return error ? error : drop_link(directory, inode);
}

int names_unlink(struct inode *directory, const struct name *name, struct inode *inode)
{
    return remove_name(directory, name, inode, false);
}

int names_remove_directory(struct inode *directory, const struct name *name, struct inode *inode)
{
    return remove_name(directory, name, inode, true);
}

static int change_parent(const struct inode *moved, struct inode *from, struct inode *to)
{
    struct cursor cursor;
    if (directory_find(moved, &dot_dot_name, &cursor)) {
        return volume_corrupt("directory", moved->number);
    }
    lose_subdirectory(from);
    to->disk.links++;
    survey_forget_ancestry(SURVEY_ANY);
    return directory_retarget(&cursor, binding_of(to->number, TYPE_DIRECTORY));
}

/* Makes `name` in `to` name `moved`, in place of `replaced` if there is one. */
static int take_name(struct inode *to, const struct name *name, const struct inode *moved,
                     const struct cursor *cursor, struct inode *replaced)
{
    if (replaced->number == 0) {
        return directory_add(to, name, moved);
    }
    int error = check_removable(replaced, is_directory(moved));
    if (!error) {
        error = directory_retarget(cursor, binding_of(moved->number, moved->disk.mode));
    }
    if (error) {
        return error;
    }
    attributes_touch(to, TIME_MODIFY | TIME_CHANGE);
    return drop_link(to, replaced);
}

/* The entry is found again, because adding the new one may have moved it. */
static int give_up_name(struct inode *from, const struct name *name)
{
    struct cursor cursor;
    int error = directory_find(from, name, &cursor);
    return error ? error : directory_remove(from, &cursor);
}

int names_rename(struct inode *from, const struct name *old_name, struct inode *to,
                 const struct name *new_name, struct inode *replaced)
{
    struct cursor cursor;
    struct inode moved;
    int error = find_child(from, old_name, &cursor, &moved);
    if (error) {
        return error;
    }
    replaced->number = 0;
    error = find_child(to, new_name, &cursor, replaced);
    if (error != -ENOENT && (error || replaced->number == moved.number)) {
        replaced->number = 0;
        return error;
    }
    bool changes_parent = is_directory(&moved) && from != to;
    error = changes_parent ? survey_check_outside(to->number, moved.number) : 0;
    if (!error && changes_parent && replaced->number == 0 && to->disk.links >= LINK_LIMIT) {
        error = -EMLINK;
    }
    if (!error) {
        error = take_name(to, new_name, &moved, &cursor, replaced);
    }
    if (error) {
        return error;
    }
    error = give_up_name(from, old_name);
    if (!error && changes_parent) {
        error = change_parent(&moved, from, to);
    }
    attributes_touch(&moved, TIME_CHANGE);
    return store_both(from, to) || inode_store(&moved) ? -EIO : error;
}

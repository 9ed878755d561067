/*
 * Exactly one class of permission bits applies to a caller: the owner's, the group's or others'.
 * An ACL takes the place of the last two.
 */
#include "access.h"

#include "mount.h"
#include "servers/vfs/release/merge.h"

#include <errno.h>
#include <riffle/ipc.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWNER_SHIFT 6
#define GROUP_SHIFT 3

_Static_assert(VFS_GROUPS <= FS_GROUPS_MAX, "an ACL is checked against all of a caller's groups");

bool access_is_root(const struct credentials *who)
{
    return who->user == 0;
}

bool access_in_group(const struct credentials *who, uint32_t group)
{
    for (uint32_t i = 0; i < who->group_count; i++) {
        if (who->groups[i] == group) {
            return true;
        }
    }
    return who->group == group;
}

bool access_owns(const struct credentials *who, const struct fs_attributes *file)
{
    return access_is_root(who) || who->user == file->user;
}

static int check_mode(const struct credentials *who, const struct fs_attributes *file,
                      unsigned wanted)
{
    unsigned granted = file->mode;
    if (access_is_root(who)) {
        bool may_execute = S_ISDIR(file->mode) || (file->mode & (S_IXUSR | S_IXGRP | S_IXOTH));
        granted = R_OK | W_OK | (may_execute ? X_OK : 0);
    } else if (who->user == file->user) {
        granted >>= OWNER_SHIFT;
    } else if (access_in_group(who, file->group)) {
        granted >>= GROUP_SHIFT;
    }
    return (granted & wanted) == wanted ? 0 : -EACCES;
}

/* Linux doesn't look at an ACL whose mask, which is the group's bits, grants nothing. */
static bool is_up_to_acl(const struct credentials *who, const struct fs_attributes *file)
{
    return (file->properties & FS_ACCESS_ACL) && (file->mode & S_IRWXG) && !access_owns(who, file);
}

/* Only the disk has ACLs. */
static int check_acl(const struct credentials *who, const struct fs_attributes *file,
                     unsigned wanted)
{
    struct node holder = merge_on_disk((struct node){.mount = MOUNT_ROOT, .inode = file->inode});
    struct fs_asker asker = {
        .inode = holder.inode, .user = who->user, .group = who->group, .wanted = wanted};
    struct buffer groups = buffer_in(who->groups, who->group_count * sizeof *who->groups);
    return (int)mount_call(MOUNT_ROOT, MESSAGE_OF(fs_check_acl_call(asker, groups)));
}

/* Kept apart, so that an ordinary file's check needs no stack. */
static __attribute__((noinline)) int check_with_properties(const struct credentials *who,
                                                           const struct fs_attributes *file,
                                                           unsigned wanted)
{
    if ((file->properties & FS_READ_ONLY) && (wanted & W_OK) &&
        (S_ISREG(file->mode) || S_ISDIR(file->mode) || S_ISLNK(file->mode))) {
        return -EROFS;
    }
    if ((file->properties & FS_IMMUTABLE) && (wanted & W_OK)) {
        return -EPERM;
    }
    int result = wanted != 0 && is_up_to_acl(who, file) ? check_acl(who, file, wanted) : -ENODATA;
    return result == -ENODATA ? check_mode(who, file, wanted) : result;
}

int access_check(const struct credentials *who, const struct fs_attributes *file, unsigned wanted)
{
    return file->properties ? check_with_properties(who, file, wanted)
                            : check_mode(who, file, wanted);
}

bool access_is_sealed(const struct fs_attributes *file)
{
    return (file->properties & (FS_IMMUTABLE | FS_APPEND_ONLY)) != 0;
}

int access_check_removal(const struct credentials *who, const struct fs_attributes *directory,
                         const struct fs_attributes *file)
{
    int error = access_check(who, directory, W_OK | X_OK);
    if (error) {
        return error;
    }
    if (access_is_sealed(directory) || access_is_sealed(file)) {
        return -EPERM;
    }
    if ((directory->mode & S_ISVTX) && !access_owns(who, directory) && !access_owns(who, file)) {
        return -EPERM;
    }
    return 0;
}

bool access_confers_group(uint32_t mode)
{
    return (mode & S_ISGID) && (mode & S_IXGRP);
}

uint32_t access_set_id_bits(uint32_t mode)
{
    return (mode & S_ISUID) | (access_confers_group(mode) ? S_ISGID : 0);
}

bool access_may_set_group_id(const struct credentials *who, uint32_t group)
{
    return access_is_root(who) || access_in_group(who, group);
}

uint32_t access_without_set_id(const struct credentials *who, const struct fs_attributes *file)
{
    bool keeps_group =
        !access_confers_group(file->mode) && access_may_set_group_id(who, file->group);
    return file->mode & ~(uint32_t)(S_ISUID | (keeps_group ? 0 : S_ISGID));
}

uint32_t access_privilege(const struct credentials *who)
{
    return access_is_root(who) ? FS_PRIVILEGED : 0;
}

/* Who may do what to a file. Every permission decision is made here. */
#ifndef SERVERS_VFS_NAMES_ACCESS_H
#define SERVERS_VFS_NAMES_ACCESS_H

#include "interfaces/protocols/filesystem.h"
#include "interfaces/protocols/vfs.h"

#include <stdbool.h>

#define PERMISSION_BITS 07777U

struct credentials {
    uint32_t user;
    uint32_t group;
    uint32_t group_count;
    uint32_t groups[VFS_GROUPS];
};

bool access_is_root(const struct credentials *who);
bool access_in_group(const struct credentials *who, uint32_t group);

/* The owner and root may change a file's mode and times. */
bool access_owns(const struct credentials *who, const struct fs_attributes *file);

/* `wanted` is made of R_OK, W_OK and X_OK. Returns zero, -EACCES, -EPERM for writing to an
 * immutable file, or -EIO if its ACL is damaged. */
int access_check(const struct credentials *who, const struct fs_attributes *file, unsigned wanted);

/* Immutable or append-only: not even root may change its names, mode or owner, or what it holds. */
bool access_is_sealed(const struct fs_attributes *file);

/* Whether `file` may be taken out of `directory`. The sticky bit and a seal give -EPERM. */
int access_check_removal(const struct credentials *who, const struct fs_attributes *directory,
                         const struct fs_attributes *file);

/* The mode that a file keeps when its owner or its contents change. */
uint32_t access_without_set_id(const struct credentials *who, const struct fs_attributes *file);

/* Without the group's execute bit, S_ISGID confers nothing. */
bool access_confers_group(uint32_t mode);

/* Those of a mode's bits that give a program other IDs. */
uint32_t access_set_id_bits(uint32_t mode);
bool access_may_set_group_id(const struct credentials *who, uint32_t group);

/* FS_PRIVILEGED or zero. */
uint32_t access_privilege(const struct credentials *who);

#endif

/* How attributes change, for whoever keeps them: a file system, or vfs for a pipe or a socket. */
#ifndef LIB_ATTRIBUTE_RULES_H
#define LIB_ATTRIBUTE_RULES_H

#include "interfaces/protocols/filesystem.h"

#include <stdbool.h>

#define FS_PERMISSIONS 07777U
#define FS_DAY_NS      (24LL * 60 * 60 * 1000000000)

/* Linux's `relatime`: a read counts if it is the first since a change, or the first for a day. */
static inline bool fs_access_is_due(const struct fs_attributes *file, int64_t now_ns)
{
    return !(file->properties & FS_NO_ACCESS_TIME) &&
           (file->access_ns <= file->modify_ns || file->access_ns <= file->change_ns ||
            file->access_ns < now_ns - FS_DAY_NS);
}

/* Applies all but the size. */
static inline void fs_apply_change(struct fs_attributes *file, const struct fs_change *change,
                                   int64_t now_ns)
{
    if (change->fields & FS_FIELD_MODE) {
        file->mode = (uint16_t)((file->mode & ~FS_PERMISSIONS) | (change->mode & FS_PERMISSIONS));
    }
    if (change->fields & FS_FIELD_USER) {
        file->user = change->user;
    }
    if (change->fields & FS_FIELD_GROUP) {
        file->group = change->group;
    }
    if (change->fields & FS_FIELD_ACCESS_TIME) {
        file->access_ns = change->access_ns == FS_TIME_NOW ? now_ns : change->access_ns;
    }
    if (change->fields & FS_FIELD_MODIFY_TIME) {
        file->modify_ns = change->modify_ns == FS_TIME_NOW ? now_ns : change->modify_ns;
    }
    file->change_ns = now_ns;
}

#endif

/* Owners, modes, flags and times, between the disk's form and the protocol's. */
#include "lib/attribute_rules.h"
#include "servers/ext2/acl.h"
#include "servers/ext2/transaction.h"

#include <stddef.h>

#define EPOCH_BITS    2
#define EPOCH_MASK    ((1U << EPOCH_BITS) - 1)
#define LATEST_SECOND (INT64_MAX / SECOND_NS - 2)

/* What each kind of file inherits from its directory, as on Linux. */
#define FLAGS_OF_ANY (INODE_NO_DUMP | INODE_NO_ACCESS_TIME)
#define FLAGS_OF_REGULAR                                                                           \
    (FLAGS_OF_ANY | INODE_SECURE_DELETE | INODE_UNDELETE | INODE_COMPRESS | INODE_SYNC |           \
     INODE_NO_COMPRESS | INODE_JOURNAL_DATA | INODE_NO_TAIL)
#define FLAGS_OF_DIRECTORY (FLAGS_OF_REGULAR | INODE_DIRECTORY_SYNC)

/* Without them, times are whole seconds, and end in 2038. */
static bool has_fine_times(const struct inode *inode)
{
    return ORIGINAL_INODE_SIZE + inode->disk.extra_size >= offsetof(struct disk_inode, create_time);
}

static int64_t decode_time(const struct inode *inode, int32_t low, uint32_t extra)
{
    if (!has_fine_times(inode)) {
        return low * SECOND_NS;
    }
    int64_t seconds = low + ((int64_t)(extra & EPOCH_MASK) << 32);
    return (seconds < LATEST_SECOND ? seconds : LATEST_SECOND) * SECOND_NS + (extra >> EPOCH_BITS);
}

static void encode_time(const struct inode *inode, int64_t time_ns, int32_t *low, uint32_t *extra)
{
    if (time_ns < INT32_MIN * SECOND_NS) {
        time_ns = INT32_MIN * SECOND_NS;
    }
    int64_t seconds = time_ns / SECOND_NS - (time_ns % SECOND_NS < 0);
    if (has_fine_times(inode)) {
        *low = (int32_t)seconds;
        *extra = (uint32_t)(time_ns - seconds * SECOND_NS) << EPOCH_BITS |
                 (uint32_t)((seconds - *low) >> 32);
    } else {
        *low = seconds < INT32_MAX ? (int32_t)seconds : INT32_MAX;
    }
}

static void set_times(struct inode *inode, unsigned times, int64_t time_ns)
{
    struct disk_inode *disk = &inode->disk;
    if (time_ns == FS_TIME_NOW) {
        time_ns = volume_now_ns();
    }
    if (times & TIME_ACCESS) {
        encode_time(inode, time_ns, &disk->access_time, &disk->access_extra);
    }
    if (times & TIME_MODIFY) {
        encode_time(inode, time_ns, &disk->modify_time, &disk->modify_extra);
    }
    if (times & TIME_CHANGE) {
        encode_time(inode, time_ns, &disk->change_time, &disk->change_extra);
    }
}

void attributes_touch(struct inode *inode, unsigned times)
{
    set_times(inode, times, FS_TIME_NOW);
}

static uint32_t properties_of(const struct inode *inode)
{
    uint32_t flags = inode->disk.flags;
    if (flags == 0 && !extended_may_exist(inode)) {
        return 0;
    }
    return (flags & INODE_IMMUTABLE ? FS_IMMUTABLE : 0) |
           (flags & INODE_APPEND_ONLY ? FS_APPEND_ONLY : 0) |
           (flags & INODE_NO_ACCESS_TIME ? FS_NO_ACCESS_TIME : 0) |
           (extended_may_exist(inode) ? acl_properties(inode) : 0);
}

static bool is_as_created(const struct inode *inode)
{
    return inode->disk.create_time == inode->disk.modify_time &&
           ORIGINAL_INODE_SIZE + inode->disk.extra_size >=
               offsetof(struct disk_inode, create_extra);
}

void attributes_get(const struct inode *inode, struct fs_attributes *attributes)
{
    const struct disk_inode *disk = &inode->disk;
    *attributes = (struct fs_attributes){
        .inode = inode->number,
        .mode = disk->mode,
        .links = disk->links,
        .user = (uint32_t)disk->user_high << 16 | disk->user,
        .group = inode_group(inode),
        .size = inode_size(inode),
        .sectors = disk->sectors,
        .properties = properties_of(inode) | (is_as_created(inode) ? FS_AS_CREATED : 0),
        .access_ns = decode_time(inode, disk->access_time, disk->access_extra),
        .modify_ns = decode_time(inode, disk->modify_time, disk->modify_extra),
        .change_ns = decode_time(inode, disk->change_time, disk->change_extra),
    };
    if (inode_type(inode) == TYPE_CHARACTER || inode_type(inode) == TYPE_BLOCK) {
        attributes->device = disk->pointers[0] ? disk->pointers[0] : disk->pointers[1];
    }
}

void attributes_change(struct inode *inode, const struct fs_change *change)
{
    struct disk_inode *disk = &inode->disk;
    if (change->fields & FS_FIELD_MODE) {
        disk->mode = inode_type(inode) | (change->mode & PERMISSION_MASK);
    }
    if (change->fields & FS_FIELD_USER) {
        disk->user = (uint16_t)change->user;
        disk->user_high = change->user >> 16;
    }
    if (change->fields & FS_FIELD_GROUP) {
        disk->group = (uint16_t)change->group;
        disk->group_high = change->group >> 16;
    }
    if (change->fields & FS_FIELD_ACCESS_TIME) {
        set_times(inode, TIME_ACCESS, change->access_ns);
    }
    if (change->fields & FS_FIELD_MODIFY_TIME) {
        set_times(inode, TIME_MODIFY, change->modify_ns);
    }
}

int attributes_inherit(struct inode *inode, const struct inode *directory)
{
    uint32_t inherited = inode_type(inode) == TYPE_REGULAR ? FLAGS_OF_REGULAR : FLAGS_OF_ANY;
    inode->disk.flags |= directory->disk.flags &
                         (inode_type(inode) == TYPE_DIRECTORY ? FLAGS_OF_DIRECTORY : inherited);
    return acl_inherit(inode, directory);
}

void attributes_note_access(struct inode *inode)
{
    struct fs_attributes times;
    attributes_get(inode, &times);
    int64_t now = volume_now_ns();
    if (fs_access_is_due(&times, now) && transaction_step() == 0) {
        set_times(inode, TIME_ACCESS, now);
        inode_store(inode); /* the read has succeeded, even if this fails */
    }
}

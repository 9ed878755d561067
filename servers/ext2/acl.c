/* An ACL is copied to the scratch memory and checked whole, before any of it is believed. */
#include "servers/ext2/acl.h"

#include "servers/ext2/transaction.h"

#include <errno.h>
#include <riffle/ipc.h>
#include <stddef.h>
#include <string.h>

#define CLASS_BITS  3
#define CLASS_MASK  07U
#define ACCESS_BITS 0777U

#define NAMED_TAGS    (ACL_NAMED_USER | ACL_NAMED_GROUP)
#define REQUIRED_TAGS (ACL_OWNER | ACL_OWNING_GROUP | ACL_OTHERS)

_Static_assert(STEP_BYTES >= 2U << LARGEST_BLOCK_LOG, "the scratch memory holds two ACLs");

/* In the order of their bits in a mode. */
enum class {
    CLASS_OTHERS,
    CLASS_GROUP,
    CLASS_OWNER,
    CLASSES,
};

struct acl {
    struct extended_value value;
    struct disk_acl_entry *classes[CLASSES]; /* the entries that a mode stands for */
};

static struct disk_acl_entry *first_entry(const struct acl *acl)
{
    return (struct disk_acl_entry *)(acl->value.bytes + sizeof(uint32_t));
}

static struct disk_acl_entry *next_entry(const struct disk_acl_entry *entry)
{
    size_t size = entry->tag & NAMED_TAGS ? sizeof *entry : offsetof(struct disk_acl_entry, id);
    return (struct disk_acl_entry *)((uint8_t *)entry + size);
}

/* Tags are single bits, and come in their order. Only the named ones may repeat. */
static bool may_follow(uint32_t tag, uint32_t earlier_tags)
{
    bool is_known = tag != 0 && tag <= ACL_OTHERS && (tag & (tag - 1)) == 0;
    return is_known && earlier_tags < (tag & NAMED_TAGS ? 2 * tag : tag);
}

static bool parse(struct acl *acl)
{
    uint32_t size = acl->value.size;
    if (size == 0 || size % sizeof(uint32_t) || *(uint32_t *)acl->value.bytes != ACL_VERSION) {
        return false;
    }
    const struct disk_acl_entry *end = (const struct disk_acl_entry *)(acl->value.bytes + size);
    struct disk_acl_entry *entry = first_entry(acl);
    uint32_t tags = 0;
    for (; entry < end; entry = next_entry(entry)) {
        if (!may_follow(entry->tag, tags) || entry->permissions > CLASS_MASK) {
            return false;
        }
        tags |= entry->tag;
        if (entry->tag == ACL_OWNER) {
            acl->classes[CLASS_OWNER] = entry;
        } else if (entry->tag == ACL_OWNING_GROUP || entry->tag == ACL_MASK) {
            acl->classes[CLASS_GROUP] = entry;
        } else if (entry->tag == ACL_OTHERS) {
            acl->classes[CLASS_OTHERS] = entry;
        }
    }
    uint32_t required = REQUIRED_TAGS | (tags & NAMED_TAGS ? ACL_MASK : 0);
    return entry == end && (tags & required) == required;
}

static int load(const struct inode *inode, enum extended_name name, struct acl *acl)
{
    *acl = (struct acl){.value = {.name = name, .bytes = file_scratch()}};
    int error = extended_read(inode, &acl->value);
    bool is_damaged = error == -EINVAL || (!error && !parse(acl));
    return is_damaged ? volume_corrupt("the ACL of inode", inode->number) : error;
}

/* One that can't be read counts, so that whatever depends on it fails. */
static bool has(const struct inode *inode, enum extended_name name)
{
    return extended_read(inode, &(struct extended_value){.name = name}) != -ENODATA;
}

uint32_t acl_properties(const struct inode *inode)
{
    if (inode->disk.links == 0) {
        return FS_ACCESS_ACL; /* its block may have been freed already, so don't look */
    }
    bool has_default = inode_type(inode) == TYPE_DIRECTORY && has(inode, EXTENDED_DEFAULT_ACL);
    return (has(inode, EXTENDED_ACCESS_ACL) ? FS_ACCESS_ACL : 0) |
           (has_default ? FS_DEFAULT_ACL : 0);
}

struct membership {
    uint32_t count;
    uint32_t groups[1 + FS_GROUPS_MAX];
};

static bool is_member(const struct membership *membership, uint32_t group)
{
    for (uint32_t i = 0; i < membership->count; i++) {
        if (membership->groups[i] == group) {
            return true;
        }
    }
    return false;
}

/* One entry must grant all that is wanted. Somebody in a listed group doesn't count as others. */
static bool grants(const struct acl *acl, const struct fs_asker *asker,
                   const struct membership *membership, uint32_t owning_group)
{
    bool passes_mask = (asker->wanted & ~acl->classes[CLASS_GROUP]->permissions) == 0;
    bool is_listed = false;
    for (const struct disk_acl_entry *entry = first_entry(acl);; entry = next_entry(entry)) {
        bool suffices = (asker->wanted & ~entry->permissions) == 0;
        if (entry->tag == ACL_OTHERS) {
            return suffices && !is_listed;
        }
        if (entry->tag == ACL_NAMED_USER && entry->id == asker->user) {
            return suffices && passes_mask;
        }
        if ((entry->tag == ACL_OWNING_GROUP && is_member(membership, owning_group)) ||
            (entry->tag == ACL_NAMED_GROUP && is_member(membership, entry->id))) {
            if (suffices) {
                return passes_mask;
            }
            is_listed = true;
        }
    }
}

int acl_check(const struct fs_asker *asker, struct buffer groups)
{
    if (groups.size > FS_GROUPS_MAX * sizeof(uint32_t)) {
        return -EINVAL;
    }
    struct membership membership = {.count = 1 + (groups.size / sizeof(uint32_t)),
                                    .groups = {asker->group}};
    struct inode inode;
    struct acl acl;
    int error = groups.size ? buffer_read(groups, 0, &membership.groups[1], groups.size) : 0;
    error = error ? error : inode_load(asker->inode, &inode);
    error = error ? error : load(&inode, EXTENDED_ACCESS_ACL, &acl);
    if (error) {
        return error;
    }
    return grants(&acl, asker, &membership, inode_group(&inode)) ? 0 : -EACCES;
}

int acl_follow_mode(struct inode *inode, uint32_t mode)
{
    if (!extended_may_exist(inode) || ((inode->disk.mode ^ mode) & ACCESS_BITS) == 0) {
        return 0;
    }
    struct acl acl;
    int error = load(inode, EXTENDED_ACCESS_ACL, &acl);
    if (error) {
        return error == -ENODATA ? 0 : error;
    }
    for (unsigned class = 0; class < CLASSES; class ++) {
        acl.classes[class]->permissions = mode >> (class * CLASS_BITS) & CLASS_MASK;
    }
    return extended_rewrite(inode, &acl.value);
}

int acl_inherit(struct inode *inode, const struct inode *directory)
{
    if (!extended_may_exist(directory) || inode_type(inode) == TYPE_SYMLINK) {
        return 0;
    }
    struct acl acl;
    int error = load(directory, EXTENDED_DEFAULT_ACL, &acl);
    if (error) {
        return error == -ENODATA ? 0 : error;
    }
    struct extended_value values[] = {acl.value, acl.value};
    values[0].name = EXTENDED_ACCESS_ACL;
    values[1].bytes = memcpy(acl.value.bytes + volume.block_size, acl.value.bytes, acl.value.size);

    uint32_t mode = inode->disk.mode & ~ACCESS_BITS;
    for (unsigned class = 0; class < CLASSES; class ++) {
        acl.classes[class]->permissions &= inode->disk.mode >> (class * CLASS_BITS);
        mode |= (uint32_t)acl.classes[class]->permissions << (class * CLASS_BITS);
    }
    inode->disk.mode = (uint16_t)mode;

    /* Without a mask, the mode says all that the access ACL would. */
    unsigned first = acl.classes[CLASS_GROUP]->tag == ACL_MASK ? 0 : 1;
    unsigned end = inode_type(inode) == TYPE_DIRECTORY ? 2 : 1;
    return extended_create(inode, &values[first], end - first);
}

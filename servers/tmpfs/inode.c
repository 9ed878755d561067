/* The table of inodes. Only its used start has frames. */
#include "tmpfs.h"

#include "lib/attribute_rules.h"

#include <errno.h>
#include <sys/stat.h>

static uint32_t last_used;
static uint32_t first_free;
static uint32_t live_count;

struct inode *inode_find(uint32_t number)
{
    return number <= last_used && store.inodes[number].attributes.mode ? &store.inodes[number]
                                                                       : NULL;
}

uint32_t inode_free_count(void)
{
    return store.record_count - 1 - live_count;
}

/* Its number stands where a file has its size. */
static bool is_device(const struct inode *inode)
{
    return S_ISCHR(inode->attributes.mode) || S_ISBLK(inode->attributes.mode);
}

struct inode *inode_create(const struct fs_create *create, uint32_t volume)
{
    if (!store_has_room(live_count, store.record_count - 1) ||
        (first_free == 0 && !store_may_grow())) {
        return NULL;
    }
    uint32_t number = first_free ? first_free : ++last_used;
    struct inode *inode = &store.inodes[number];
    first_free = inode->next_free;
    live_count++;
    int64_t now_ns = store_now_ns();
    *inode = (struct inode){.attributes = {.inode = number,
                                           .mode = (uint16_t)create->mode,
                                           .user = create->user,
                                           .group = create->group,
                                           .access_ns = now_ns,
                                           .modify_ns = now_ns,
                                           .change_ns = now_ns},
                            .volume = volume ? volume : number,
                            .parent = volume ? create->directory : number};
    if (is_device(inode)) {
        inode->attributes.size = create->device;
    }
    return inode;
}

void inode_free(struct inode *inode)
{
    uint32_t number = inode->attributes.inode;
    if (!is_device(inode)) {
        contents_resize(inode, 0);
    }
    *inode = (struct inode){.next_free = first_free};
    first_free = number;
    live_count--;
}

uint32_t inode_highest_number(void)
{
    return last_used;
}

void inode_mark_modified(struct inode *inode)
{
    inode->attributes.modify_ns = store_now_ns();
    inode->attributes.change_ns = inode->attributes.modify_ns;
}

void inode_note_access(struct inode *inode)
{
    int64_t now_ns = store_now_ns();
    struct fs_attributes attributes = attributes_tell(&inode->attributes);
    if (fs_access_is_due(&attributes, now_ns)) {
        inode->attributes.access_ns = now_ns;
    }
}

int inode_change(struct inode *inode, const struct fs_change *change)
{
    int64_t now_ns = store_now_ns();
    if (change->fields & FS_FIELD_SIZE) {
        int error =
            S_ISREG(inode->attributes.mode) ? contents_resize(inode, change->size) : -EINVAL;
        if (error) {
            return error;
        }
        inode->attributes.modify_ns = now_ns;
    }
    struct fs_attributes attributes = attributes_tell(&inode->attributes);
    fs_apply_change(&attributes, change, now_ns);
    attributes_keep(&inode->attributes, &attributes);
    return 0;
}

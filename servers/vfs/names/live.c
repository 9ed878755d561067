#include "live.h"

#include "interfaces/protocols/share.h"
#include "servers/vfs/mappings/outdated.h"
#include "times.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

/* The host's clock for files has a coarse grain, and ours may have drifted. */
#define SETTLING_NS 3000000000LL

static uint32_t last_stale_inode;
static struct vnode *successor;
static struct entry successors_entry;

/* A hostfs that has started afresh knows of no open file, and may give its inode to another. */
void live_note_found(uint32_t mount, const struct fs_attributes *attributes)
{
    struct node node = {.mount = mount, .inode = attributes->inode};
    if (!mount_is_live(mount) || (attributes->properties & FS_HELD) || !vnode_find(node)) {
        return;
    }
    struct node stale = {.mount = mount};
    do {
        stale.inode = SHARE_FIRST_UNUSED_INODE | ++last_stale_inode;
    } while (vnode_find(stale));
    vnode_redirect(node, stale);
}

int live_lookup(struct node directory, const struct name *name, struct node *found)
{
    const struct name *taken = &successors_entry.name;
    if (successor && node_equal(directory, successors_entry.directory) &&
        name->length == taken->length && memcmp(name->text, taken->text, name->length) == 0) {
        *found = successor->node;
        return 0;
    }
    union fs_lookup_call call =
        fs_lookup_call((struct fs_inode){directory.inode}, buffer_in(name->text, name->length));
    int error = (int)mount_call(directory.mount, &call.message);
    *found = (struct node){.mount = directory.mount, .inode = error ? 0 : call.reply.inode};
    if (!error) {
        live_note_found(directory.mount, &call.reply);
        cache_store_node(directory.mount, &call.reply);
        outdated_check(*found, &call.reply);
    }
    return error;
}

static int hold(struct node node, struct share_hold request)
{
    if (!mount_is_live(node.mount)) {
        return 0;
    }
    request.inode = node.inode;
    union share_hold_call call = share_hold_call(request);
    int result = (int)mount_call(node.mount, &call.message);
    if (result != SHARE_REPLACED) {
        return result;
    }
    live_note_found(node.mount, &call.reply);
    cache_store_node(node.mount, &call.reply);
    struct vnode *earlier = successor;
    successor = vnode_acquire((struct node){.mount = node.mount, .inode = call.reply.inode});
    successors_entry.name.length = 0;
    vnode_release(earlier);
    return -ESTALE;
}

void live_name_successor(const struct entry *entry)
{
    if (successor && successors_entry.name.length == 0) {
        successors_entry = *entry;
    }
}

void live_forget_successor(void)
{
    if (successor) {
        vnode_release(successor);
        successor = NULL;
    }
}

void live_hold(struct node node)
{
    hold(node, (struct share_hold){.uses = 0});
}

int live_open(struct node node, const struct credentials *who, uint32_t flags)
{
    uint32_t uses = (flags & O_ACCMODE) == O_WRONLY ? 0 : SHARE_FOR_READING;
    if ((flags & O_ACCMODE) != O_RDONLY) {
        uses |= SHARE_FOR_WRITING | (flags & O_APPEND ? SHARE_FOR_APPENDING : 0);
    }
    return hold(node, (struct share_hold){.uses = uses, .flags = access_privilege(who)});
}

bool live_is_unsettled(uint32_t mount, const struct fs_attributes *attributes)
{
    return mount_is_live(mount) && attributes->change_ns > times_now_ns() - SETTLING_NS;
}

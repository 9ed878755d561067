/*
 * Every request that changes a file system goes through here, and updates the caches with its
 * reply. One that fails may be partly done, so the caches forget what it touched.
 */
#include "node.h"

#include "busy.h"
#include "lib/attribute_rules.h"
#include "servers/vfs/devices/devfs.h"
#include "servers/vfs/files/cleanup.h"
#include "times.h"
#include "vnode.h"

#include <errno.h>
#include <riffle/ipc.h>
#include <sys/stat.h>

const struct name parent_name = {.text = "..", .length = 2};

static uint64_t last_version;

static const struct fs_attributes *replied(const struct message *message)
{
    return PAYLOAD_AS(const struct fs_attributes, &message->payload);
}

static struct buffer name_buffer(const struct name *name)
{
    return buffer_in(name->text, name->length);
}

/* For the requests that reply with the attributes of `node`. Returns `result`. */
static int64_t note_reply(struct node node, const struct message *message, int64_t result)
{
    if (result < 0) {
        cache_forget_node(node);
        return result;
    }
    struct cached_node *cached = cache_store_node(node.mount, replied(message));
    if (message->type == FS_WRITE || message->type == FS_CHANGE) {
        cached->version = 0;
    }
    return result;
}

static int64_t call_about(struct node node, struct message *message)
{
    return note_reply(node, message, busy_insist(node.mount, message));
}

static int64_t try_about(struct node node, struct message *message)
{
    return note_reply(node, message, busy_try(node.mount, message));
}

static int fetch_attributes(struct node node, struct fs_attributes *attributes)
{
    struct message message = {.type = FS_ATTRIBUTES};
    PAYLOAD_AS(struct fs_inode, &message.payload)->inode = node.inode;
    int error = (int)call_about(node, &message);
    *attributes = *replied(&message);
    return error;
}

int node_attributes(struct node node, struct fs_attributes *attributes)
{
    if (node.mount == MOUNT_PIPES) {
        *attributes = vnode_find(node)->nameless;
        return 0;
    }
    if (node.mount == MOUNT_DEVICES) {
        devfs_attributes(node.inode, attributes);
        return 0;
    }
    const struct cached_node *cached = cache_find_node(node);
    if (!cached) {
        return fetch_attributes(node, attributes);
    }
    *attributes = cached->attributes;
    return 0;
}

int node_exact_attributes(struct node node, struct fs_attributes *attributes)
{
    const struct cached_node *cached = cache_find_node(node);
    return cached && cached->is_dated ? fetch_attributes(node, attributes)
                                      : node_attributes(node, attributes);
}

int node_version(struct node node, uint64_t *version)
{
    struct fs_attributes attributes;
    int error = node_attributes(node, &attributes);
    struct cached_node *cached = cache_find_node(node);
    if (error || !cached) {
        return -EIO;
    }
    if (cached->version == 0) {
        cached->version = ++last_version;
    }
    *version = cached->version;
    return 0;
}

int node_lookup(struct node directory, const struct name *name, struct node *found)
{
    *found = (struct node){.mount = directory.mount};
    if (directory.mount == MOUNT_DEVICES) {
        found->inode = devfs_lookup(name);
    } else if (!cache_find_name(directory, name, &found->inode)) {
        struct message message = {.type = FS_LOOKUP, .buffers = {name_buffer(name)}};
        PAYLOAD_AS(struct fs_inode, &message.payload)->inode = directory.inode;
        int error = (int)busy_try(directory.mount, &message);
        found->inode = error ? 0 : replied(&message)->inode;
        if (error && error != -ENOENT) {
            return error;
        }
        if (!error) {
            cache_store_node(directory.mount, replied(&message));
        }
        cache_store_name(directory, name, found->inode);
    }
    return found->inode ? 0 : -ENOENT;
}

int node_change(struct node node, struct fs_change change)
{
    if (node.mount == MOUNT_PIPES) {
        fs_apply_change(&vnode_find(node)->nameless, &change, times_now_ns());
        return 0;
    }
    struct message message = {.type = FS_CHANGE};
    change.inode = node.inode;
    *PAYLOAD_AS(struct fs_change, &message.payload) = change;
    int64_t result = (change.fields & FS_FIELD_SIZE ? try_about : call_about)(node, &message);
    if (result != FS_CUT_GOES_ON) {
        return (int)result;
    }
    cleanup_note_cut();
    return 0;
}

void node_note_access(struct node node)
{
    struct message message = {.type = FS_NOTE_ACCESS};
    PAYLOAD_AS(struct fs_inode, &message.payload)->inode = node.inode;
    call_about(node, &message);
}

int64_t node_read_link(struct node node, struct buffer target)
{
    times_note_access(node);
    struct message message = {.type = FS_READ_LINK, .buffers = {target}};
    PAYLOAD_AS(struct fs_inode, &message.payload)->inode = node.inode;
    return mount_call(node.mount, &message);
}

int64_t node_transfer(struct node node, enum fs_request type, struct fs_transfer *transfer,
                      struct buffer bytes)
{
    struct message message = {.type = type, .buffers = {bytes}};
    transfer->inode = node.inode;
    *PAYLOAD_AS(struct fs_transfer, &message.payload) = *transfer;
    int64_t count = (transfer->flags & FS_MAY_WAIT ? try_about : call_about)(node, &message);
    if (count > 0) {
        bool appended = transfer->flags & FS_APPEND;
        transfer->offset = appended ? replied(&message)->size : transfer->offset + (uint64_t)count;
    }
    return count;
}

int64_t node_read_directory(struct node directory, uint64_t *position, struct buffer entries)
{
    if (directory.mount == MOUNT_DEVICES) {
        return devfs_read_directory(position, entries);
    }
    struct message message = {.type = FS_READ_DIRECTORY, .buffers = {entries}};
    *PAYLOAD_AS(struct fs_transfer, &message.payload) =
        (struct fs_transfer){.inode = directory.inode, .offset = *position};
    int64_t size = busy_try(directory.mount, &message);
    if (size > 0 || size == FS_BUSY) {
        *position = PAYLOAD_AS(struct fs_position, &message.payload)->next;
    }
    return size;
}

/* Records that a request has tried to make `entry` name `inode`, or nothing. */
static void note_entry(const struct entry *entry, uint32_t inode, int error)
{
    if (error) {
        cache_forget_name(entry->directory, &entry->name);
    } else {
        cache_store_name(entry->directory, &entry->name, inode);
    }
    struct cached_node *directory = cache_find_node(entry->directory);
    if (directory) {
        directory->is_dated = true;
    }
}

int node_create(const struct entry *entry, struct fs_create create, struct buffer target,
                struct node *created)
{
    struct message message = {.type = FS_CREATE, .buffers = {name_buffer(&entry->name), target}};
    create.directory = entry->directory.inode;
    *PAYLOAD_AS(struct fs_create, &message.payload) = create;
    int error = (int)busy_try(entry->directory.mount, &message);
    *created = (struct node){.mount = entry->directory.mount, .inode = replied(&message)->inode};
    note_entry(entry, created->inode, error);
    if (!error) {
        /* The inode's number may have been another file's. */
        cache_store_node(created->mount, replied(&message))->version = 0;
        if (S_ISDIR(create.mode)) {
            cache_forget_name(*created, &parent_name);
        }
    }
    return error;
}

int node_link(const struct entry *entry, struct node node, uint32_t flags)
{
    struct message message = {.type = FS_LINK, .buffers = {name_buffer(&entry->name)}};
    *PAYLOAD_AS(struct fs_link, &message.payload) =
        (struct fs_link){.directory = entry->directory.inode, .inode = node.inode, .flags = flags};
    int error = (int)try_about(node, &message);
    note_entry(entry, node.inode, error);
    return error;
}

/* Makes a request that takes a name from `node`, which lives on while it is in use. */
static int call_to_unlink(struct node directory, struct node node, struct message *message,
                          uint32_t *flags)
{
    struct vnode *vnode = vnode_find(node);
    *flags |= vnode ? FS_KEEP : 0;
    int error = (int)busy_try(node.mount, message);
    cache_forget_node(node);
    if (!error && vnode && replied(message)->links == 0) {
        vnode->is_unlinked = true;
        vnode->last_directory = S_ISDIR(replied(message)->mode) ? vnode_acquire(directory) : NULL;
    }
    return error;
}

int node_remove(const struct entry *entry, enum fs_request type, struct node node)
{
    struct message message = {.type = type, .buffers = {name_buffer(&entry->name)}};
    struct fs_remove *remove = PAYLOAD_AS(struct fs_remove, &message.payload);
    remove->directory = entry->directory.inode;
    int error = call_to_unlink(entry->directory, node, &message, &remove->flags);
    note_entry(entry, 0, error);
    return error;
}

int node_rename(const struct entry *from, const struct entry *to, struct node moved,
                struct node replaced, uint32_t flags)
{
    struct message message = {.type = FS_RENAME,
                              .buffers = {name_buffer(&from->name), name_buffer(&to->name)}};
    struct fs_rename *rename = PAYLOAD_AS(struct fs_rename, &message.payload);
    *rename = (struct fs_rename){.old_directory = from->directory.inode,
                                 .new_directory = to->directory.inode,
                                 .flags = flags};
    int error = call_to_unlink(to->directory, replaced, &message, &rename->flags);
    note_entry(from, 0, error);
    note_entry(to, moved.inode, error);
    const struct cached_node *cached = cache_find_node(moved);
    if (!error && cached && S_ISDIR(cached->attributes.mode)) {
        /* A getcwd that is reading through the parent may be past the new name already. */
        cache_store_hint(moved, &to->name);
    }
    cache_forget_node(moved);
    cache_forget_name(moved, &parent_name);
    return error;
}

/*
 * The tables are direct-mapped, so a key has one place and a collision costs only a miss. They
 * are bulk memory, which a move does not copy. An empty entry has mount zero, which has no files.
 */
#include "cache.h"

#include "servers/vfs/mappings/effort.h"

#include <riffle/component.h>
#include <string.h>

#define NODE_ENTRIES       4093 /* a prime, since each group of a disk starts at a round number */
#define NAME_ENTRIES       8192
#define HINT_ENTRIES       1531
#define CACHED_NAME_LENGTH 51

#define MOUNT_STRIDE 1021 /* every file system is fond of the lowest numbers */

#define FNV_BASIS 2166136261U
#define FNV_PRIME 16777619U

struct RIFFLE_BULK cached_name {
    struct node directory;
    uint32_t inode;
    uint8_t length;
    char text[CACHED_NAME_LENGTH];
};

struct RIFFLE_BULK hint {
    struct node directory;
    uint8_t length;
    char text[FS_NAME_MAX];
};

struct RIFFLE_BULK cache {
    struct cached_name names[NAME_ENTRIES];
    struct cached_node nodes[NODE_ENTRIES];
    struct hint hints[HINT_ENTRIES];
};

static struct cache *cache;

void cache_start(void)
{
    cache = component_bulk(sizeof *cache);
    if (!cache) {
        component_abort("no memory for the name cache");
    }
}

static struct cached_node *node_entry(struct node node)
{
    return &cache->nodes[(node.inode + (node.mount * MOUNT_STRIDE)) % NODE_ENTRIES];
}

struct cached_node *cache_find_node(struct node node)
{
    struct cached_node *entry = node_entry(node);
    return entry->mount == node.mount && entry->attributes.inode == node.inode ? entry : NULL;
}

struct cached_node *cache_store_node(uint32_t mount, const struct fs_attributes *attributes)
{
    struct node node = {.mount = mount, .inode = attributes->inode};
    struct cached_node *entry = node_entry(node);
    entry->version = cache_find_node(node) ? entry->version : 0;
    entry->run = mount_is_live(mount) ? effort_run() : 0;
    if (entry->run && (entry->attributes.change_ns != attributes->change_ns ||
                       entry->attributes.size != attributes->size)) {
        entry->version = 0;
    }
    entry->mount = mount;
    entry->is_dated = false;
    attributes_keep(&entry->attributes, attributes);
    return entry;
}

void cache_forget_node(struct node node)
{
    struct cached_node *entry = cache_find_node(node);
    if (entry) {
        *entry = (struct cached_node){.mount = 0};
    }
}

static struct cached_name *name_entry(struct node directory, const struct name *name)
{
    uint32_t hash = (FNV_BASIS ^ directory.inode) * FNV_PRIME;
    for (uint32_t i = 0; i < name->length; i++) {
        hash = (hash ^ (uint8_t)name->text[i]) * FNV_PRIME;
    }
    return &cache->names[(hash ^ (hash / NAME_ENTRIES)) % NAME_ENTRIES];
}

bool cache_find_name(struct node directory, const struct name *name, uint32_t *inode)
{
    const struct cached_name *entry = name_entry(directory, name);
    *inode = entry->inode;
    return node_equal(entry->directory, directory) && entry->length == name->length &&
           memcmp(entry->text, name->text, name->length) == 0;
}

void cache_store_name(struct node directory, const struct name *name, uint32_t inode)
{
    if (name->length > CACHED_NAME_LENGTH || mount_is_live(directory.mount)) {
        return;
    }
    struct cached_name *entry = name_entry(directory, name);
    entry->directory = directory;
    entry->inode = inode;
    entry->length = (uint8_t)name->length;
    memcpy(entry->text, name->text, name->length);
}

void cache_forget_name(struct node directory, const struct name *name)
{
    name_entry(directory, name)->length = 0;
}

static struct hint *hint_entry(struct node directory)
{
    return &cache->hints[(directory.inode + (directory.mount * MOUNT_STRIDE)) % HINT_ENTRIES];
}

bool cache_find_hint(struct node directory, struct name *name)
{
    const struct hint *hint = hint_entry(directory);
    name->length = hint->length;
    memcpy(name->text, hint->text, hint->length);
    return node_equal(hint->directory, directory);
}

void cache_store_hint(struct node directory, const struct name *name)
{
    struct hint *hint = hint_entry(directory);
    hint->directory = directory;
    hint->length = (uint8_t)name->length;
    memcpy(hint->text, name->text, name->length);
}

void cache_date_mount(uint32_t mount)
{
    for (uint32_t i = 0; i < NODE_ENTRIES; i++) {
        if (cache->nodes[i].mount == mount) {
            cache->nodes[i].is_dated = true;
        }
    }
}

void cache_forget_mount(uint32_t mount)
{
    for (uint32_t i = 0; i < NAME_ENTRIES; i++) {
        if (cache->names[i].directory.mount == mount) {
            cache->names[i].length = 0;
        }
    }
    for (uint32_t i = 0; i < NODE_ENTRIES; i++) {
        if (cache->nodes[i].mount == mount) {
            cache->nodes[i] = (struct cached_node){.mount = 0};
        }
    }
}

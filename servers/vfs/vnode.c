/* The table holds exactly the vnodes that have references. */
#include "vnode.h"

#include "cache.h"

#include <stdlib.h>

#define BUCKETS 127

static struct vnode *buckets[BUCKETS];
static uint32_t last_inode;

/* The link that points to the node's vnode, or that would. */
static struct vnode **find_link(struct node node)
{
    struct vnode **link = &buckets[node.inode % BUCKETS];
    while (*link && !node_equal((*link)->node, node)) {
        link = &(*link)->next;
    }
    return link;
}

struct vnode *vnode_find(struct node node)
{
    return *find_link(node);
}

bool vnode_any_in(uint32_t mount)
{
    for (uint32_t i = 0; i < BUCKETS; i++) {
        for (const struct vnode *vnode = buckets[i]; vnode; vnode = vnode->next) {
            if (vnode->node.mount == mount) {
                return true;
            }
        }
    }
    return false;
}

struct node vnode_unused_node(void)
{
    struct node node = {.mount = MOUNT_PIPES};
    do {
        node.inode = ++last_inode;
    } while (node.inode == 0 || vnode_find(node));
    return node;
}

struct vnode *vnode_acquire(struct node node)
{
    struct vnode **link = find_link(node);
    if (!*link) {
        struct vnode *vnode = calloc(1, sizeof *vnode);
        if (!vnode) {
            return NULL;
        }
        vnode->node = node;
        *link = vnode;
    }
    (*link)->references++;
    return *link;
}

static void destroy(struct vnode *vnode)
{
    if (vnode->is_unlinked) {
        struct message message = {.type = FS_RELEASE};
        PAYLOAD_AS(struct fs_inode, &message.payload)->inode = vnode->node.inode;
        mount_call(vnode->node.mount, &message);
        cache_forget_node(vnode->node);
    }
    *find_link(vnode->node) = vnode->next;
    free(vnode);
}

void vnode_release(struct vnode *vnode)
{
    while (vnode && --vnode->references == 0) {
        struct vnode *directory = vnode->last_directory;
        destroy(vnode);
        vnode = directory;
    }
}

#include "outdated.h"

#include "mapped_file.h"
#include "servers/vfs/names/node.h"

static TAILQ_HEAD(outdated_files, mapped_file) outdated = TAILQ_HEAD_INITIALIZER(outdated);

static struct mapped_file *find(struct node node)
{
    const struct vnode *vnode = mount_is_live(node.mount) ? vnode_find(node) : NULL;
    return vnode ? vnode->mapped : NULL;
}

static void remember(struct mapped_file *file, const struct fs_attributes *attributes)
{
    file->seen_change_ns = attributes->change_ns;
    file->seen_size = attributes->size;
}

void outdated_check(struct node node, const struct fs_attributes *attributes)
{
    struct mapped_file *file = find(node);
    if (!file ||
        (file->seen_change_ns == attributes->change_ns && file->seen_size == attributes->size)) {
        return;
    }
    if (file->clusters && !file->is_outdated) {
        file->is_outdated = true;
        TAILQ_INSERT_TAIL(&outdated, file, among_outdated);
    }
    remember(file, attributes);
}

void outdated_note_own(struct node node, const struct fs_attributes *attributes)
{
    struct mapped_file *file = find(node);
    if (file) {
        remember(file, attributes);
    }
}

void outdated_ask(struct node node)
{
    struct fs_attributes attributes;
    if (find(node) && node_attributes(node, &attributes) == 0) {
        outdated_check(node, &attributes);
    }
}

void outdated_forget(struct mapped_file *file)
{
    if (file->is_outdated) {
        file->is_outdated = false;
        TAILQ_REMOVE(&outdated, file, among_outdated);
    }
}

/* A page that a program has stored to is saved first, so it wins over the host's. */
void outdated_refresh(void)
{
    for (struct mapped_file *file; (file = TAILQ_FIRST(&outdated));) {
        mapped_file_cut(file, file->seen_size);
        mapped_file_reconcile(file->vnode, 0, TO_THE_END);
        outdated_forget(file);
    }
}

/*
 * Frees, in slices, what nobody can reach any more: trees of pages that were cut from their files,
 * and volumes that were unmounted. Work is counted in pages, names and inodes.
 */
#include "tmpfs.h"

#define WORK_A_SLICE 1024

static uint64_t additions;
static uint32_t first_tree;
static uint32_t waiting_pages;
static uint32_t first_volume; /* the rest follow by their roots' `next_free` */
static uint32_t next_inode;   /* none below it is the first volume's, but for its root */

void sweep_add_tree(uint32_t page, uint32_t height)
{
    if (height == 0) {
        store_return_page(page);
        return;
    }
    struct tree *tree = &store.trees[page];
    tree->height = height;
    tree->next = first_tree;
    first_tree = page;
    waiting_pages += tree->pages;
    additions++;
}

void sweep_add_volume(struct inode *root)
{
    root->next_free = first_volume;
    first_volume = root->attributes.inode;
    next_inode = 1;
    additions++;
}

uint32_t sweep_one_tree(void)
{
    uint32_t page = first_tree;
    if (page == 0) {
        return 0;
    }
    const struct tree tree = store.trees[page];
    const uint32_t *slots = (const uint32_t *)store_page(page);
    uint32_t work = 1;
    first_tree = tree.next;
    waiting_pages -= tree.pages;
    for (uint32_t i = 0; i < INDEX_SLOTS; i++) {
        if (slots[i]) {
            sweep_add_tree(slots[i], tree.height - 1);
            work++;
        }
    }
    store_return_page(page);
    return work;
}

/* The root goes last, since its number is what marks the others. */
static uint32_t sweep_one_record(void)
{
    struct inode *inode = inode_find(next_inode);
    if (next_inode > inode_highest_number()) {
        struct inode *root = inode_find(first_volume);
        first_volume = root->next_free;
        next_inode = 1;
        inode_free(root);
    } else if (!inode || inode->volume != first_volume) {
        next_inode++;
    } else if (inode->top_entry) {
        directory_remove(inode, &store.entries[inode->top_entry]);
    } else if (next_inode++ != first_volume) {
        inode_free(inode);
    }
    return 1;
}

bool sweep_has_work(void)
{
    return first_tree != 0 || first_volume != 0;
}

uint64_t sweep_additions(void)
{
    return additions;
}

uint32_t sweep_waiting_pages(void)
{
    return waiting_pages;
}

void sweep_slice(void)
{
    for (uint32_t work = 0; work < WORK_A_SLICE && sweep_has_work();) {
        work += first_tree ? sweep_one_tree() : sweep_one_record();
    }
    if (sweep_has_work()) {
        component_request_slice();
    }
}

/*
 * The list of orphans, which starts in the superblock. It holds every inode that is allocated but
 * has no link, and a file while it is being cut short. So a commit may fall in the middle of either
 * job: the next mount, or e2fsck, finishes it.
 */
#include "servers/ext2/inode.h"
#include "servers/ext2/transaction.h"

void orphan_add(struct inode *inode)
{
    inode->disk.next_orphan = volume.super.first_orphan;
    volume.super.first_orphan = inode->number;
}

static int take_off_list(struct inode *inode)
{
    uint32_t next = inode->disk.next_orphan;
    inode->disk.next_orphan = 0;
    uint32_t number = volume.super.first_orphan;
    if (number == inode->number) {
        volume.super.first_orphan = next;
        return 0;
    }
    for (uint32_t seen = 0; number != 0 && seen < volume.super.inodes; seen++) {
        struct inode previous;
        int error = inode_load(number, &previous);
        if (error) {
            return error;
        }
        number = previous.disk.next_orphan;
        if (number == inode->number) {
            previous.disk.next_orphan = next;
            return inode_store(&previous);
        }
    }
    return volume_corrupt("orphan", inode->number);
}

int orphan_finish(struct inode *inode)
{
    bool is_dead = inode->disk.links == 0;
    int error = 0;
    if (inode_has_blocks(inode)) {
        if (is_dead) {
            inode_set_size(inode, 0);
        }
        error = map_trim(inode);
    }
    /* Even after a failure, so that the list doesn't hold it for ever. */
    int list_error = take_off_list(inode);
    int store_error = is_dead && !error ? inode_free(inode) : inode_store(inode);
    if (error || list_error) {
        return error ? error : list_error;
    }
    return store_error;
}

void orphan_finish_all(void)
{
    while (volume.super.first_orphan != 0 && transaction_step() == 0) {
        struct inode inode;
        if (inode_load(volume.super.first_orphan, &inode) || orphan_finish(&inode)) {
            volume_corrupt("orphan", volume.super.first_orphan);
            volume.super.first_orphan = 0;
        }
    }
}

/* A disk that is in use says so, so that whoever finds it after a crash knows to repair it. */
#include "servers/ext2/inode.h"
#include "servers/ext2/transaction.h"

#include <errno.h>
#include <riffle/component.h>

static int write_superblock(void)
{
    int error = transaction_add_superblock();
    return error ? error : transaction_commit();
}

static int mark_in_use(void)
{
    volume.super.state &= ~STATE_CLEAN;
    volume.super.mount_count++;
    volume.super.mount_time = (uint32_t)(volume_now_ns() / SECOND_NS);
    return write_superblock();
}

static int check_root(void)
{
    struct inode root;
    int error = inode_load_named(ROOT_INODE, &root);
    if (!error && inode_type(&root) != TYPE_DIRECTORY) {
        return volume_corrupt("inode", ROOT_INODE);
    }
    return error;
}

int volume_mount(void)
{
    int error = volume_load();
    if (!error) {
        error = check_root();
    }
    if (error) {
        return error;
    }
    volume.was_clean = volume.super.state & STATE_CLEAN;
    if (volume.super.state != STATE_CLEAN) {
        component_log("the root disk was not unmounted, or has errors; run e2fsck on it");
    }
    if (!volume.is_read_only) {
        error = mark_in_use();
        if (!error) {
            orphan_finish_all();
        }
    }
    volume.is_mounted = !error;
    return error;
}

int volume_unmount(void)
{
    volume.is_mounted = false;
    if (volume.is_read_only) {
        return 0;
    }
    orphan_finish_all();
    int error = transaction_commit();
    if (error) {
        return error;
    }
    volume.super.state |= volume.was_clean ? STATE_CLEAN : 0;
    return write_superblock();
}

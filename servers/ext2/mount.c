/*
 * A disk that is in use says so, so that whoever finds it after a crash knows to replay its
 * journal, or, if it has none, to check it. The mark is made before the journal starts, and
 * outlasts it.
 */
#include "servers/ext2/journal.h"
#include "servers/ext2/transaction.h"

#include <errno.h>
#include <riffle/component.h>

static bool has_journal(void)
{
    return volume.super.compatible_features & FEATURE_JOURNAL;
}

static int write_superblock(void)
{
    int error = transaction_add_superblock();
    return error ? error : transaction_commit();
}

static int recover(void)
{
    bool needs_recovery = volume.super.incompatible_features & FEATURE_NEEDS_RECOVERY;
    if (needs_recovery && volume.is_read_only) {
        component_log("cannot mount the root disk: it needs recovery, but is read-only");
        return -EROFS;
    }
    int error = journal_open();
    if (!error) {
        error = journal_replay(needs_recovery);
    }
    if (error || !needs_recovery) {
        return error;
    }
    component_log("the root disk was not unmounted; its journal has been replayed");
    return volume_load();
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

static int begin_writing(void)
{
    if (has_journal()) {
        volume.super.incompatible_features |= FEATURE_NEEDS_RECOVERY;
    } else {
        volume.super.state &= ~STATE_CLEAN;
    }
    volume.super.mount_count++;
    volume.super.mount_time = (uint32_t)(volume_now_ns() / SECOND_NS);
    int error = write_superblock();
    if (!error && has_journal()) {
        error = journal_reset(true);
    }
    if (!error) {
        orphan_finish_all();
    }
    return error;
}

int volume_mount(void)
{
    journal.is_running = false;
    int error = volume_load();
    if (!error && has_journal()) {
        error = recover();
    }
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
    error = volume.is_read_only ? 0 : begin_writing();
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
    if (!error && journal.is_running) {
        error = journal_reset(false);
    }
    if (error) {
        return error;
    }
    volume.super.incompatible_features &= ~FEATURE_NEEDS_RECOVERY;
    volume.super.state |= volume.was_clean ? STATE_CLEAN : 0;
    return write_superblock();
}

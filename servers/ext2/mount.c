/*
 * A disk that is in use says so, so that whoever finds it after a crash knows to replay its
 * journal, or, if it has none, to check it. The mark is made before the journal starts, and
 * outlasts it.
 */
#include "servers/ext2/journal.h"
#include "servers/ext2/order.h"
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

static bool needs_recovery(void)
{
    return volume.super.incompatible_features & FEATURE_NEEDS_RECOVERY;
}

static int load(enum volume_phase next)
{
    journal.is_running = false;
    int error = volume_load();
    volume.phase = next;
    return error;
}

static int begin_replay(void)
{
    if (needs_recovery() && volume.is_read_only) {
        component_log("cannot mount the root disk: it needs recovery, but is read-only");
        return -EROFS;
    }
    int error = journal_open();
    journal_begin_replay(needs_recovery());
    volume.phase = PHASE_REPLAY;
    return error;
}

static int end_replay(void)
{
    if (!needs_recovery()) {
        volume.phase = PHASE_REPLAYED_GROUPS;
        return 0;
    }
    component_log("the root disk was not unmounted; its journal has been replayed");
    return load(PHASE_REPLAYED_GROUPS);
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
    return error;
}

/* From here on, nobody uses any orphan. */
static void drop_work(enum volume_phase next)
{
    conversion_reset();
    survey_reset();
    orphans_doom_all();
    volume.phase = next;
}

static int begin_use(void)
{
    int error = check_root();
    if (error) {
        return error;
    }
    volume.was_clean = volume.super.state & STATE_CLEAN;
    if (volume.super.state != STATE_CLEAN) {
        component_log("the root disk was not unmounted, or has errors; run e2fsck on it");
    }
    hash_choose_seed();
    drop_work(PHASE_ORPHANS);
    return volume.is_read_only ? 0 : begin_writing();
}

static int free_orphans(void)
{
    orphans_advance();
    return orphans_are_pending() ? FS_BUSY : 0;
}

/* Returns zero once it has reached the next phase. */
static int finish_phase(void)
{
    int error = 0;
    switch (volume.phase) {
    case PHASE_UNMOUNTED:
        return load(PHASE_GROUPS);
    case PHASE_GROUPS:
        error = groups_load();
        if (error) {
            return error;
        }
        return has_journal() ? begin_replay() : begin_use();
    case PHASE_REPLAY:
        error = journal_replay();
        return error ? error : end_replay();
    case PHASE_REPLAYED_GROUPS:
        error = groups_load();
        return error ? error : begin_use();
    default:
        error = free_orphans();
        volume.phase = error ? PHASE_ORPHANS : PHASE_MOUNTED;
        return error;
    }
}

int volume_mount(void)
{
    if (volume.phase >= PHASE_MOUNTED) {
        return -EBUSY;
    }
    int error = file_scratch() ? order_open() : -ENOMEM;
    while (!error && volume.phase != PHASE_MOUNTED) {
        error = finish_phase();
    }
    if (error && error != FS_BUSY) {
        volume.phase = PHASE_UNMOUNTED;
    }
    return error;
}

int volume_unmount(void)
{
    if (volume.phase == PHASE_MOUNTED) {
        drop_work(PHASE_UNMOUNTING);
    }
    if (free_orphans()) {
        return FS_BUSY;
    }
    volume.phase = PHASE_UNMOUNTED;
    if (volume.is_read_only) {
        return 0;
    }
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

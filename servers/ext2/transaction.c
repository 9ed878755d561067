/* Data is written before the metadata that points to it. After a lost write, nothing is. */
#include "servers/ext2/transaction.h"
#include "servers/ext2/cache.h"
#include "servers/ext2/device.h"
#include "servers/ext2/journal.h"

#include <errno.h>
#include <riffle/component.h>
#include <string.h>

/* Changed blocks can't be evicted, so each kind gets only this part of the cache. */
#define CACHE_SHARE 4

/* More than a step can allocate, with its indirect blocks. */
#define STEP_ALLOCATIONS (2 * STEP_BLOCKS)

static int note_failure(int error)
{
    if (error) {
        component_log("no more changes will be written to the root disk");
        volume.has_failed = true;
    }
    return error;
}

bool transaction_is_full(void)
{
    uint32_t held = cache_count(BLOCK_METADATA) + cache_count(BLOCK_SNAPSHOT);
    /* The other half of the log is far more than a step and the descriptors take. */
    bool fills_log = journal.is_running && held >= (journal.end - journal.first) / 2;
    return held >= cache_capacity() / CACHE_SHARE || fills_log;
}

/* Freed blocks can be used again only after a commit. */
static bool needs_freed_blocks(void)
{
    return volume.uncommitted_frees != 0 &&
           volume.super.free_blocks <
               (uint64_t)volume.uncommitted_frees + (uint64_t)STEP_ALLOCATIONS;
}

bool transaction_has_changes(void)
{
    return cache_count(BLOCK_METADATA) != 0 || cache_count(BLOCK_DATA) != 0;
}

int transaction_step(void)
{
    if (volume.is_read_only || volume.has_failed) {
        return volume.is_read_only ? -EROFS : -EIO;
    }
    if (transaction_is_full() || needs_freed_blocks()) {
        return transaction_commit();
    }
    if (cache_count(BLOCK_DATA) >= cache_capacity() / CACHE_SHARE) {
        return note_failure(cache_write(BLOCK_DATA));
    }
    return 0;
}

int transaction_add_superblock(void)
{
    uint8_t *block = cache_change(volume.super.first_block, BLOCK_METADATA);
    if (!block) {
        return -EIO;
    }
    volume.super.write_time = (uint32_t)(volume_now_ns() / SECOND_NS);
    memcpy(block + SUPERBLOCK_OFFSET % volume.block_size, &volume.super, sizeof volume.super);
    return 0;
}

static int write_metadata(void)
{
    int error = transaction_add_superblock();
    if (error) {
        return error;
    }
    return journal.is_running ? journal_commit() : cache_write(BLOCK_METADATA);
}

int transaction_commit(void)
{
    if (volume.has_failed) {
        return -EIO;
    }
    int error = cache_write(BLOCK_DATA);
    if (!error && cache_count(BLOCK_METADATA) != 0) {
        error = write_metadata();
    }
    volume.uncommitted_frees = 0;
    return note_failure(error ? error : device_flush());
}

/*
 * Writes the journal. The log holds one transaction at most, which is copied to its own places as
 * soon as it has been committed. So no logged block outlives its use, and none needs revoking.
 */
#include "servers/ext2/journal.h"
#include "servers/ext2/device.h"

#include <errno.h>
#include <riffle/component.h>
#include <string.h>

#define LARGEST_BLOCK_BYTES (1UL << LARGEST_BLOCK_LOG)

struct journal journal;

static int locate(uint32_t position, uint64_t *offset)
{
    block_t block = 0;
    int error = map_find(&journal.file, position, &block, &(uint32_t){1});
    *offset = (uint64_t)block * volume.block_size;
    return error || block ? error : volume_corrupt("journal block", position);
}

int journal_read(uint32_t position, void *to)
{
    uint64_t offset = 0;
    int error = locate(position, &offset);
    return error ? error : device_read(offset, to, volume.block_size);
}

static int write_at(uint32_t position, const void *from)
{
    uint64_t offset = 0;
    int error = locate(position, &offset);
    return error ? error : device_write(offset, from, volume.block_size);
}

static int adopt_superblock(const struct journal_superblock *super)
{
    journal.first = big32(super->first);
    journal.end = big32(super->blocks);
    journal.start = big32(super->start);
    journal.sequence = big32(super->sequence);
    if (big32(super->header.magic) != JOURNAL_MAGIC ||
        big32(super->header.type) != JOURNAL_SUPERBLOCK ||
        big32(super->block_size) != volume.block_size || journal.first == 0 ||
        (uint64_t)journal.first + JOURNAL_SMALLEST_BLOCKS - 1 > journal.end ||
        journal.end > smaller(inode_size(&journal.file) / volume.block_size, volume.super.blocks) ||
        (journal.start != 0 && (journal.start < journal.first || journal.start >= journal.end))) {
        return volume_corrupt("journal block", 0);
    }
    if (super->error) {
        volume.super.state |= STATE_ERRORS;
    }
    return features_check_journal(big32(super->incompatible_features) & ~JOURNAL_FEATURE_REVOKE,
                                  big32(super->write_features));
}

int journal_open(void)
{
    if (!journal.control) {
        journal.control = component_bulk(2 * LARGEST_BLOCK_BYTES);
    }
    if (!journal.control) {
        return -ENOMEM;
    }
    journal.copy = journal.control + LARGEST_BLOCK_BYTES;
    if (volume.super.journal_inode == 0) {
        component_log("cannot mount the root disk: its journal is on another device");
        return -EINVAL;
    }
    int error = inode_load_reserved(volume.super.journal_inode, &journal.file);
    if (!error) {
        error = journal_read(0, journal.control);
    }
    return error ? error : adopt_superblock((const struct journal_superblock *)journal.control);
}

int journal_reset(bool is_running)
{
    struct journal_superblock *super = (struct journal_superblock *)journal.control;
    int error = journal_read(0, super);
    if (error) {
        return error;
    }
    journal.is_running = is_running;
    super->sequence = big32(journal.sequence);
    super->start = big32(is_running ? journal.first : 0);
    error = write_at(0, super);
    return error ? error : device_flush();
}

static void begin_control_block(enum journal_block_type type)
{
    memset(journal.control, 0, volume.block_size);
    *(struct journal_header *)journal.control = (struct journal_header){
        .magic = big32(JOURNAL_MAGIC), .type = big32(type), .sequence = big32(journal.sequence)};
}

static bool needs_escape(const void *data)
{
    return *(const big32_t *)data == big32(JOURNAL_MAGIC);
}

/* Describes the next `count` blocks of changed metadata from the cache's `slot` on. */
static void fill_descriptor(uint32_t slot, uint32_t count)
{
    begin_control_block(JOURNAL_DESCRIPTOR);
    uint8_t *next = journal.control + sizeof(struct journal_header);
    for (uint32_t i = 0; i < count; i++) {
        block_t block = 0;
        const void *data = cache_next_metadata(&slot, &block);
        uint32_t flags = (needs_escape(data) ? TAG_ESCAPED : 0) | (i > 0 ? TAG_SAME_UUID : 0) |
                         (i + 1 == count ? TAG_LAST : 0);
        *(struct journal_tag *)next =
            (struct journal_tag){.block = big32(block), .flags = big32(flags)};
        next += sizeof(struct journal_tag) + (i > 0 ? 0 : UUID_BYTES);
    }
}

static int log_block(uint32_t position, const void *data)
{
    if (needs_escape(data)) {
        data = memcpy(journal.copy, data, volume.block_size);
        memset(journal.copy, 0, sizeof(big32_t));
    }
    return write_at(position, data);
}

static int log_metadata(uint32_t *position)
{
    uint32_t tag_limit = (volume.block_size - sizeof(struct journal_header) - UUID_BYTES) /
                         sizeof(struct journal_tag);
    uint32_t slot = 0;
    int error = 0;
    for (uint32_t left = cache_count(BLOCK_METADATA); !error && left > 0;) {
        uint32_t count = smaller(left, tag_limit);
        left -= count;
        fill_descriptor(slot, count);
        error = write_at((*position)++, journal.control);
        for (; !error && count > 0; count--) {
            error = log_block((*position)++, cache_next_metadata(&slot, &(block_t){0}));
        }
    }
    return error;
}

/*
 * The disk may reorder whatever lies between two flushes. Data and log come before the commit, the
 * commit before the metadata's own places, and those before the log is given up.
 */
int journal_commit(void)
{
    uint32_t position = journal.first;
    if (log_metadata(&position) || device_flush()) {
        return -EIO;
    }
    begin_control_block(JOURNAL_COMMIT);
    if (write_at(position, journal.control) || device_flush()) {
        return -EIO;
    }
    if (cache_write(BLOCK_METADATA) || device_flush()) {
        return -EIO;
    }
    journal.sequence++;
    return journal_reset(true);
}

/*
 * Replays a log, whether we wrote it or Linux did. One pass finds the last commit, a second
 * collects the revoked blocks, and only the third writes, so a log that is corrupt is refused
 * untouched. The log stays as it is, so a replay that is interrupted can be repeated.
 */
#include "servers/ext2/device.h"
#include "servers/ext2/journal.h"

#include <errno.h>
#include <stdlib.h>

#define HASH_MULTIPLIER 0x9e3779b1U
#define BYTES_PER_SLICE (256U << 10)

enum pass {
    PASS_MEASURE,
    PASS_CHECK,
    PASS_WRITE,
};

/* Transactions are numbered from one here, so that sequence numbers may wrap. */
struct revocation {
    block_t block;
    uint32_t transaction; /* the last that revoked it; zero: unused */
};

struct replay {
    bool applies;
    enum pass pass;
    uint32_t next_tag; /* its offset in the descriptor that is being read, or zero */
    uint32_t position;
    uint32_t blocks_seen;
    uint32_t transaction;
    uint32_t committed;
    size_t table_size; /* over twice the number of revocations */
    struct revocation *table;
};

static struct replay progress;

static uint32_t advance(struct replay *replay)
{
    uint32_t position = replay->position;
    replay->position = position + 1 == journal.end ? journal.first : position + 1;
    replay->blocks_seen++;
    return position;
}

static struct revocation *find_revocation(const struct replay *replay, block_t block)
{
    size_t place = (uint32_t)(block * HASH_MULTIPLIER) % replay->table_size;
    while (replay->table[place].transaction != 0 && replay->table[place].block != block) {
        place = (place + 1) % replay->table_size;
    }
    return &replay->table[place];
}

static int read_revocations(struct replay *replay)
{
    const struct journal_revoke *list = (const struct journal_revoke *)journal.control;
    uint32_t size = big32(list->size);
    if (size < sizeof *list || size > volume.block_size) {
        return replay->pass == PASS_MEASURE ? 0 : volume_corrupt("journal block", replay->position);
    }
    size_t count = (size - sizeof *list) / sizeof list->blocks[0];
    if (replay->pass == PASS_MEASURE) {
        replay->table_size += 2 * count;
    }
    for (size_t i = 0; replay->pass == PASS_CHECK && i < count; i++) {
        block_t block = big32(list->blocks[i]);
        *find_revocation(replay, block) =
            (struct revocation){.block = block, .transaction = replay->transaction};
    }
    return 0;
}

static int replay_block(struct replay *replay, const struct journal_tag *tag)
{
    uint32_t position = advance(replay);
    block_t block = big32(tag->block);
    if (replay->pass != PASS_MEASURE && block >= volume.super.blocks) {
        return volume_corrupt("journal block", position);
    }
    if (replay->pass != PASS_WRITE ||
        find_revocation(replay, block)->transaction >= replay->transaction) {
        return 0;
    }
    int error = journal_read(position, journal.copy);
    if (big32(tag->flags) & TAG_ESCAPED) {
        *(big32_t *)journal.copy = big32(JOURNAL_MAGIC);
    }
    return error
               ? error
               : device_write((uint64_t)block * volume.block_size, journal.copy, volume.block_size);
}

static int read_tag(struct replay *replay)
{
    const struct journal_tag *tag =
        (const struct journal_tag *)(journal.control + replay->next_tag);
    replay->next_tag += sizeof *tag + (big32(tag->flags) & TAG_SAME_UUID ? 0 : UUID_BYTES);
    if ((big32(tag->flags) & TAG_LAST) || replay->next_tag + sizeof *tag > volume.block_size) {
        replay->next_tag = 0;
    }
    return replay_block(replay, tag);
}

/* Returns 1 at the end of the log. */
static int read_control_block(struct replay *replay)
{
    const struct journal_header *header = (const struct journal_header *)journal.control;
    int error = journal_read(advance(replay), journal.control);
    if (error) {
        return error;
    }
    if (big32(header->magic) != JOURNAL_MAGIC ||
        big32(header->sequence) != journal.sequence + replay->transaction - 1) {
        return 1;
    }
    switch (big32(header->type)) {
    case JOURNAL_DESCRIPTOR:
        replay->next_tag = sizeof *header;
        return 0;
    case JOURNAL_REVOKE:
        return read_revocations(replay);
    case JOURNAL_COMMIT:
        replay->transaction++;
        return 0;
    default:
        return 1;
    }
}

static void begin_pass(struct replay *replay, enum pass pass)
{
    replay->pass = pass;
    replay->position = journal.start;
    replay->blocks_seen = 0;
    replay->transaction = 1;
}

/* Takes one block of the log. Returns 1 at the end of the pass. */
static int read_block(struct replay *replay)
{
    if (replay->next_tag != 0) {
        return read_tag(replay);
    }
    bool is_over = replay->transaction > replay->committed ||
                   replay->blocks_seen >= journal.end - journal.first;
    return is_over ? 1 : read_control_block(replay);
}

/* Returns FS_BUSY if another pass follows. */
static int end_pass(struct replay *replay)
{
    replay->committed = replay->transaction - 1;
    if (replay->pass == PASS_WRITE) {
        return device_flush();
    }
    if (!replay->applies || replay->committed == 0) {
        return 0;
    }
    if (replay->pass == PASS_MEASURE) {
        replay->table = calloc(replay->table_size, sizeof *replay->table);
    }
    begin_pass(replay, replay->pass == PASS_MEASURE ? PASS_CHECK : PASS_WRITE);
    return replay->table ? FS_BUSY : -ENOMEM;
}

void journal_begin_replay(bool applies)
{
    free(progress.table);
    progress = (struct replay){.applies = applies, .committed = UINT32_MAX, .table_size = 1};
    begin_pass(&progress, PASS_MEASURE);
}

int journal_replay(void)
{
    if (journal.start == 0) {
        return 0;
    }
    int status = 0;
    for (uint32_t bytes = 0; status == 0 && bytes < BYTES_PER_SLICE; bytes += volume.block_size) {
        status = read_block(&progress);
    }
    if (status >= 0) {
        status = status == 0 ? FS_BUSY : end_pass(&progress);
    }
    if (status != FS_BUSY) {
        free(progress.table);
        progress.table = NULL;
        /* Past the unfinished transaction too, whose remains must never look like a new one's. */
        journal.sequence += progress.committed + 1;
    }
    return status;
}

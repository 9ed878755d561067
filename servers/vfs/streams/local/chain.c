/*
 * The lowest free block is the one taken, so the same few frames are used again and again, and the
 * blocks of a long message mostly lie in a row. A block has its frame before it is handed out.
 */
#include "chain.h"

#include "servers/vfs/quota.h"

#include <errno.h>
#include <riffle/component.h>
#include <riffle/reserve.h>
#include <riffle/users.h>
#include <string.h>
#include <sys/param.h>

#define BLOCK_BYTES  ((uint32_t)PAGE_BYTES)
#define BLOCKS       16384
#define GROUP_BLOCKS 64 /* one word of bits. A group gives its frames back when it is all free */
#define GROUPS       (BLOCKS / GROUP_BLOCKS)
#define KEPT_GROUPS  2 /* but for these, which a busy socket would lose at each read */

struct RIFFLE_BULK block_record {
    uint32_t next;
    uint32_t payer;
};

static uint8_t *blocks; /* made when first needed, as are their records */
static struct block_record *records;
static uint64_t taken[GROUPS];
static uint64_t backed[GROUPS];

static uint8_t *bytes_of(uint32_t block)
{
    return blocks + ((size_t)block * BLOCK_BYTES);
}

static bool back(uint32_t block)
{
    struct system_info system = {0};
    kernel_system_info(&system);
    if (!reserve_allows(&system, pool_of_user(quota_payer), 1, 0)) {
        return false;
    }
    if (!blocks) {
        blocks = component_bulk((size_t)BLOCKS * BLOCK_BYTES);
    }
    if (!records) {
        records = component_bulk(BLOCKS * sizeof *records);
    }
    if (!blocks || !records) {
        return false;
    }
    *(volatile uint8_t *)bytes_of(block) = 0;
    return true;
}

/* Returns a block's number, or -ENOBUFS. The block holds stale bytes. */
static int take_block(void)
{
    int group = 0;
    while (taken[group] == UINT64_MAX) {
        if (++group == GROUPS) {
            return -ENOBUFS;
        }
    }
    int index = __builtin_ctzll(~taken[group]);
    int block = (group * GROUP_BLOCKS) + index;
    uint64_t bit = 1ULL << index;
    uint32_t payer = 0;
    if (!quota_take(QUOTA_SOCKET_BLOCKS, 1, &payer)) {
        return -ENOBUFS;
    }
    if (!(backed[group] & bit) && !back((uint32_t)block)) {
        quota_return(QUOTA_SOCKET_BLOCKS, 1, payer);
        return -ENOBUFS;
    }
    backed[group] |= bit;
    taken[group] |= bit;
    records[block].payer = payer;
    return block;
}

static void return_block(uint32_t block)
{
    uint32_t group = block / GROUP_BLOCKS;
    quota_return(QUOTA_SOCKET_BLOCKS, 1, records[block].payer);
    taken[group] &= ~(1ULL << (block % GROUP_BLOCKS));
    if (taken[group] == 0 && group >= KEPT_GROUPS) {
        kernel_bulk_discard(bytes_of(group * GROUP_BLOCKS), (size_t)GROUP_BLOCKS * BLOCK_BYTES);
        backed[group] = 0;
    }
}

/* Those from `first` on that come before `end`. */
static void return_blocks(uint32_t first, uint32_t end)
{
    while (first != end) {
        uint32_t next = records[first].next;
        return_block(first);
        first = next;
    }
}

/* Passes as many of `*size` bytes as lie in a row, leaves their number there, and returns them. */
static uint8_t *pass_row(struct chain_place *place, uint32_t *size)
{
    if (place->offset == BLOCK_BYTES) {
        *place = (struct chain_place){.block = records[place->block].next};
    }
    uint8_t *row = bytes_of(place->block) + place->offset;
    uint32_t length = MIN(*size, BLOCK_BYTES - place->offset);
    place->offset += length;
    while (length < *size && records[place->block].next == place->block + 1) {
        place->block++;
        place->offset = MIN(*size - length, BLOCK_BYTES);
        length += place->offset;
    }
    *size = length;
    return row;
}

/* Links blocks after `*last` until there is room for `size` bytes more than `room`. */
static int extend(uint32_t *last, uint32_t room, uint32_t size)
{
    for (; room < size; room += BLOCK_BYTES) {
        int block = take_block();
        if (block < 0) {
            return block;
        }
        records[*last].next = (uint32_t)block;
        *last = (uint32_t)block;
    }
    return 0;
}

static int fill(struct chain_place *place, const uint8_t *head, uint32_t head_size,
                struct buffer bytes)
{
    for (uint32_t done = 0, size = 0; done < head_size; done += size) {
        size = head_size - done;
        uint8_t *row = pass_row(place, &size);
        memcpy(row, head + done, size);
    }
    int error = 0;
    for (uint32_t done = 0, size = 0; !error && done < bytes.size; done += size) {
        size = bytes.size - done;
        uint8_t *row = pass_row(place, &size);
        error = buffer_read(bytes, done, row, size);
    }
    return error;
}

int chain_append(struct chain *chain, const void *head, uint32_t head_size, struct buffer bytes)
{
    if (chain->size == 0) {
        int block = take_block();
        if (block < 0) {
            return block;
        }
        chain->start = (struct chain_place){.block = (uint32_t)block};
        chain->end = chain->start;
    }
    struct chain_place end = chain->end;
    uint32_t last = end.block;
    int error = extend(&last, BLOCK_BYTES - end.offset, head_size + bytes.size);
    error = error ? error : fill(&end, head, head_size, bytes);
    if (!error) {
        chain->end = end;
        chain->size += head_size + bytes.size;
        return 0;
    }
    if (last != chain->end.block) {
        return_blocks(records[chain->end.block].next, last);
        return_block(last);
    }
    if (chain->size == 0) {
        return_block(chain->end.block);
    }
    return error;
}

void chain_skip(struct chain_place *place, uint32_t size)
{
    for (uint32_t done = 0, part = 0; done < size; done += part) {
        part = size - done;
        pass_row(place, &part);
    }
}

void chain_read(struct chain_place *place, void *to, uint32_t size)
{
    for (uint32_t done = 0, part = 0; done < size; done += part) {
        part = size - done;
        const uint8_t *row = pass_row(place, &part);
        memcpy((uint8_t *)to + done, row, part);
    }
}

int chain_give(struct chain_place *place, struct buffer to)
{
    int error = 0;
    for (uint32_t done = 0, part = 0; !error && done < to.size; done += part) {
        part = to.size - done;
        const uint8_t *row = pass_row(place, &part);
        error = buffer_write(to, done, row, part);
    }
    return error;
}

void chain_drop(struct chain *chain, uint32_t size)
{
    if (size == 0) {
        return;
    }
    uint32_t first = chain->start.block;
    chain_skip(&chain->start, size);
    return_blocks(first, chain->start.block);
    chain->size -= size;
    if (chain->size == 0) {
        return_block(chain->start.block);
    }
}

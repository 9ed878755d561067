/*
 * Files, plans and patches are large and hold no pointers, so they lie in bulk memory, which pm's
 * own moves don't copy.
 */
#include "servers/pm/memory.h"
#include "servers/pm/move/mobile.h"

#include <string.h>

#define ARENA_BYTES 0x20000000UL /* of addresses; the manifest allows as much */

static uint8_t *arena;
static LIST_HEAD(, block) blocks;

bool block_take(struct block *block, uint64_t size)
{
    struct block *before = NULL;
    uint64_t offset = 0;

    arena = arena != NULL ? arena : component_bulk(ARENA_BYTES);
    size = page_end(size);
    for (struct block *next = LIST_FIRST(&blocks); next != NULL && next->offset - offset < size;
         next = LIST_NEXT(next, by_offset)) {
        before = next;
        offset = next->offset + next->size;
    }
    if (arena == NULL || size == 0 || size > ARENA_BYTES - offset) {
        return false;
    }
    block->offset = offset;
    block->size = size;
    if (before == NULL) {
        LIST_INSERT_HEAD(&blocks, block, by_offset);
    } else {
        LIST_INSERT_AFTER(before, block, by_offset);
    }
    return true;
}

void block_give_back(struct block *block)
{
    if (block->size != 0) {
        kernel_bulk_discard(block_memory(block), block->size);
        LIST_REMOVE(block, by_offset);
        memset(block, 0, sizeof *block);
    }
}

uint8_t *block_memory(const struct block *block)
{
    return arena + block->offset;
}

/*
 * The blocks and their headers are bulk memory, linked by index, so a move takes no longer with a
 * full cache. A clock hand hands the slots out in order. Blocks that are read together therefore
 * lie together, and one transfer or one copy serves them all.
 */
#include "servers/ext2/cache.h"
#include "servers/ext2/device.h"

#include <errno.h>
#include <riffle/component.h>
#include <string.h>

#define SMALLEST_BYTES (4U << 20)
#define LARGEST_BYTES  (64U << 20)
#define GROWTH_BYTES   (1U << 20)
#define MEMORY_SHARE   8 /* it takes this part of memory at most, and grows while as much is free */
#define SLOT_LIMIT     (LARGEST_BYTES >> SMALLEST_BLOCK_LOG)
#define BUCKETS        (1U << 15)
#define LONGEST_GAP    4  /* in blocks, that one write may span */
#define NO_SLOT        0U /* slot zero stays unused */

struct RIFFLE_PINNED slot {
    block_t block;
    uint32_t next; /* in its bucket */
    uint8_t state;
    uint8_t was_used; /* since the hand last passed */
};

struct RIFFLE_PINNED cache_memory {
    uint8_t data[LARGEST_BYTES];
    uint32_t buckets[BUCKETS];
    struct slot slots[SLOT_LIMIT];
};

static struct cache_memory *memory;
static uint32_t block_bytes;
static uint32_t slot_count;
static uint32_t hand;
static uint32_t counts[BLOCK_STATES];

int cache_open(uint32_t block_size)
{
    if (memory) {
        memset(memory->buckets, 0, sizeof memory->buckets);
        memset(memory->slots, 0, slot_count * sizeof(struct slot));
    } else {
        memory = component_bulk(sizeof *memory);
    }
    block_bytes = block_size;
    slot_count = SMALLEST_BYTES / block_size;
    hand = 1;
    memset(counts, 0, sizeof counts);
    return memory ? 0 : -ENOMEM;
}

static uint8_t *data_of(uint32_t slot)
{
    return memory->data + (size_t)slot * block_bytes;
}

static void set_state(uint32_t slot, enum block_state state)
{
    counts[memory->slots[slot].state]--;
    counts[state]++;
    memory->slots[slot].state = state;
}

static uint32_t find_either(block_t block, bool is_snapshot)
{
    uint32_t slot = memory->buckets[block % BUCKETS];
    while (slot != NO_SLOT && (memory->slots[slot].block != block ||
                               (memory->slots[slot].state == BLOCK_SNAPSHOT) != is_snapshot)) {
        slot = memory->slots[slot].next;
    }
    return slot;
}

static uint32_t find(block_t block)
{
    return find_either(block, false);
}

static void enter(uint32_t slot, block_t block, enum block_state state)
{
    uint32_t *bucket = &memory->buckets[block % BUCKETS];
    memory->slots[slot] = (struct slot){.block = block, .next = *bucket};
    *bucket = slot;
    set_state(slot, state);
}

static void drop(uint32_t slot)
{
    uint32_t *link = &memory->buckets[memory->slots[slot].block % BUCKETS];
    while (*link != slot) {
        link = &memory->slots[*link].next;
    }
    *link = memory->slots[slot].next;
    set_state(slot, BLOCK_UNUSED);
}

/* Bulk memory gets its frames when it is first touched, so growing is only a matter of counting. */
static bool grow(void)
{
    struct system_info system = {0};
    kernel_system_info(&system);
    uint64_t share = system.total_frames / MEMORY_SHARE;
    uint64_t bytes = (uint64_t)slot_count * block_bytes + GROWTH_BYTES;
    if (bytes > LARGEST_BYTES || bytes > share * PAGE_BYTES || system.free_frames < share) {
        return false;
    }
    slot_count += GROWTH_BYTES / block_bytes;
    return true;
}

/* Moves the hand on by one, and returns whether it could empty the slot that it passed. */
static bool sweep(void)
{
    struct slot *slot = &memory->slots[hand];
    if (slot->state == BLOCK_CLEAN && !slot->was_used) {
        drop(hand);
    }
    slot->was_used = false;
    hand++;
    return slot->state == BLOCK_UNUSED;
}

static uint32_t claim(void)
{
    for (uint32_t passed = 0; passed < 2 * slot_count; passed++) {
        if (hand == slot_count && !grow()) {
            hand = 1;
        }
        if (sweep()) {
            return hand - 1;
        }
    }
    return NO_SLOT;
}

static uint32_t load(block_t first, uint32_t count)
{
    uint32_t slot = claim();
    if (slot == NO_SLOT) {
        return NO_SLOT;
    }
    uint32_t claimed = 1;
    while (claimed < count && hand < slot_count && !cache_holds(first + claimed) && sweep()) {
        claimed++;
    }
    if (device_read((uint64_t)first * block_bytes, data_of(slot), (size_t)claimed * block_bytes)) {
        return NO_SLOT;
    }
    for (uint32_t i = 0; i < claimed; i++) {
        enter(slot + i, first + i, BLOCK_CLEAN);
    }
    return slot;
}

static uint32_t fetch(block_t block, uint32_t count)
{
    uint32_t slot = find(block);
    if (slot == NO_SLOT) {
        return load(block, count);
    }
    memory->slots[slot].was_used = true;
    return slot;
}

const void *cache_read(block_t block)
{
    uint32_t slot = fetch(block, 1);
    return slot == NO_SLOT ? NULL : data_of(slot);
}

const void *cache_read_run(block_t first, uint32_t *count)
{
    uint32_t slot = fetch(first, *count);
    if (slot == NO_SLOT) {
        return NULL;
    }
    uint32_t run = 1;
    while (run < *count && find(first + run) == slot + run) {
        memory->slots[slot + run++].was_used = memory->slots[slot].was_used;
    }
    *count = run;
    return data_of(slot);
}

bool cache_holds(block_t block)
{
    return find(block) != NO_SLOT;
}

void *cache_change(block_t block, enum block_state state)
{
    uint32_t slot = fetch(block, 1);
    if (slot == NO_SLOT) {
        return NULL;
    }
    set_state(slot, state);
    return data_of(slot);
}

static void *add(block_t block, enum block_state state)
{
    uint32_t slot = claim();
    if (slot == NO_SLOT) {
        return NULL;
    }
    enter(slot, block, state);
    return data_of(slot);
}

void *cache_replace(block_t block, enum block_state state)
{
    return cache_holds(block) ? cache_change(block, state) : add(block, state);
}

void *cache_change_with_snapshot(block_t block)
{
    void *data = cache_change(block, BLOCK_METADATA);
    if (data && !cache_snapshot(block)) {
        void *snapshot = add(block, BLOCK_SNAPSHOT);
        if (!snapshot) {
            return NULL;
        }
        memcpy(snapshot, data, block_bytes);
    }
    return data;
}

const void *cache_snapshot(block_t block)
{
    uint32_t slot = find_either(block, true);
    return slot == NO_SLOT ? NULL : data_of(slot);
}

void cache_forget(block_t block)
{
    uint32_t slot = find(block);
    if (slot != NO_SLOT) {
        drop(slot);
    }
}

uint32_t cache_count(enum block_state state)
{
    return counts[state];
}

uint32_t cache_capacity(void)
{
    return slot_count;
}

const void *cache_next_metadata(uint32_t *slot, block_t *block)
{
    do {
        ++*slot;
    } while (memory->slots[*slot].state != BLOCK_METADATA);
    *block = memory->slots[*slot].block;
    return data_of(*slot);
}

/*
 * How far it is to the next block in this state, upwards if `direction` is 1 and downwards if it is
 * -1. Zero unless there is one with only a few clean blocks on the way.
 */
static uint32_t distance_in_run(block_t block, int direction, enum block_state state)
{
    for (uint32_t distance = 1; distance <= LONGEST_GAP + 1; distance++) {
        block += (block_t)direction;
        enum block_state found = memory->slots[find(block)].state;
        if (found != BLOCK_CLEAN) {
            return found == state ? distance : 0;
        }
    }
    return 0;
}

static int write_run(block_t first, enum block_state state)
{
    block_t block = first;
    for (uint32_t left = 1; left > 0; block++) {
        if (device_write((uint64_t)block * block_bytes, data_of(find(block)), block_bytes)) {
            return -EIO;
        }
        left = left > 1 ? left - 1 : distance_in_run(block, 1, state);
    }
    return 0;
}

/*
 * Each run of neighbours is written from its first block on, so that the device can gather it. A
 * short gap of clean blocks is written too: that changes no byte, and costs less than a request.
 */
static int write_runs(enum block_state state)
{
    for (uint32_t slot = 1; slot < slot_count; slot++) {
        block_t block = memory->slots[slot].block;
        bool is_first =
            memory->slots[slot].state == state && distance_in_run(block, -1, state) == 0;
        if (is_first && write_run(block, state)) {
            return -EIO;
        }
    }
    return device_submit();
}

int cache_write(enum block_state state)
{
    if (counts[state] == 0) {
        return 0;
    }
    int error = write_runs(state);
    for (uint32_t slot = 1; !error && slot < slot_count; slot++) {
        if (memory->slots[slot].state == state) {
            set_state(slot, BLOCK_CLEAN);
        } else if (memory->slots[slot].state == BLOCK_SNAPSHOT && state == BLOCK_METADATA) {
            drop(slot);
        }
    }
    return error;
}

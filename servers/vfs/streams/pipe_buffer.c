/*
 * The lowest free buffer is the one taken, so the same few frames are used again and again. A
 * buffer has all of its frames before it is handed out, so no write can find memory gone.
 */
#include "pipe_buffer.h"

#include "servers/vfs/quota.h"

#include <errno.h>
#include <riffle/component.h>
#include <riffle/reserve.h>
#include <riffle/users.h>

#define WORD_BITS 64

/* Regions are made when needed. The first is small because most systems need no other. */
#define REGIONS              2
#define FIRST_REGION_BUFFERS 64
#define BUFFERS              4032

static uint8_t *regions[REGIONS];
static uint64_t taken[BUFFERS / WORD_BITS];
static int backed_count; /* the buffers below this number have their frames */
static int taken_from_second_region;

static int region_of(int number)
{
    return number >= FIRST_REGION_BUFFERS;
}

static size_t region_size(int region)
{
    size_t buffers = region == 0 ? FIRST_REGION_BUFFERS : BUFFERS - FIRST_REGION_BUFFERS;
    return buffers * PIPE_BUFFER_SIZE;
}

static bool back_next(void)
{
    struct system_info system = {0};
    kernel_system_info(&system);
    int region = region_of(backed_count);
    if (!reserve_allows(&system, pool_of_user(quota_payer), PIPE_BUFFER_SIZE / PAGE_BYTES, 0)) {
        return false;
    }
    regions[region] = regions[region] ? regions[region] : component_bulk(region_size(region));
    if (!regions[region]) {
        return false;
    }
    volatile uint8_t *bytes = pipe_buffer_bytes(backed_count++);
    for (size_t offset = 0; offset < PIPE_BUFFER_SIZE; offset += PAGE_BYTES) {
        bytes[offset] = 0;
    }
    return true;
}

int pipe_buffer_take(uint32_t *payer)
{
    int word = 0;
    while (taken[word] == UINT64_MAX) {
        if (++word == BUFFERS / WORD_BITS) {
            return -ENOMEM;
        }
    }
    int bit = __builtin_ctzll(~taken[word]);
    int number = (word * WORD_BITS) + bit;
    if (!quota_take(QUOTA_PIPE_BUFFERS, 1, payer)) {
        return -ENOMEM;
    }
    if (number == backed_count && !back_next()) {
        quota_return(QUOTA_PIPE_BUFFERS, 1, *payer);
        return -ENOMEM;
    }
    taken[word] |= 1ULL << bit;
    taken_from_second_region += number >= FIRST_REGION_BUFFERS;
    return number;
}

void pipe_buffer_return(int number, uint32_t payer)
{
    quota_return(QUOTA_PIPE_BUFFERS, 1, payer);
    taken[number / WORD_BITS] &= ~(1ULL << (number % WORD_BITS));
    taken_from_second_region -= number >= FIRST_REGION_BUFFERS;
    /* Not while the first region is full, or one busy pipe would lose its frames at each read. */
    if (backed_count > FIRST_REGION_BUFFERS && taken_from_second_region == 0 &&
        taken[0] != UINT64_MAX) {
        kernel_bulk_discard(regions[1],
                            (size_t)(backed_count - FIRST_REGION_BUFFERS) * PIPE_BUFFER_SIZE);
        backed_count = FIRST_REGION_BUFFERS;
    }
}

uint8_t *pipe_buffer_bytes(int number)
{
    int region = region_of(number);
    int first = FIRST_REGION_BUFFERS * region;
    return regions[region] + ((size_t)(number - first) * PIPE_BUFFER_SIZE);
}

/* The lowest free buffer is the one taken, so the same few frames are used again and again. */
#include "pipe_buffer.h"

#include <errno.h>
#include <riffle/component.h>

#define WORD_BITS 64

/* Regions are made when needed. The first is small because most systems need no other. */
#define REGIONS              6
#define FIRST_REGION_BUFFERS 64
#define BUFFERS              (FIRST_REGION_BUFFERS * ((1 << REGIONS) - 1))

static uint8_t *regions[REGIONS]; /* each twice the size of the one before */
static uint64_t taken[BUFFERS / WORD_BITS];

static int region_of(int number)
{
    return WORD_BITS - 1 - __builtin_clzll((uint64_t)number / FIRST_REGION_BUFFERS + 1);
}

int pipe_buffer_take(void)
{
    int word = 0;
    while (taken[word] == UINT64_MAX) {
        if (++word == BUFFERS / WORD_BITS) {
            return -ENOMEM;
        }
    }
    int bit = __builtin_ctzll(~taken[word]);
    int number = (word * WORD_BITS) + bit;
    int region = region_of(number);
    if (!regions[region]) {
        regions[region] =
            component_bulk(((size_t)FIRST_REGION_BUFFERS << region) * PIPE_BUFFER_SIZE);
        if (!regions[region]) {
            return -ENOMEM;
        }
    }
    taken[word] |= 1ULL << bit;
    return number;
}

void pipe_buffer_return(int number)
{
    taken[number / WORD_BITS] &= ~(1ULL << (number % WORD_BITS));
}

uint8_t *pipe_buffer_bytes(int number)
{
    int region = region_of(number);
    int first = FIRST_REGION_BUFFERS * ((1 << region) - 1);
    return regions[region] + ((size_t)(number - first) * PIPE_BUFFER_SIZE);
}

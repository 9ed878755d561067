#include "scatter.h"

#include "placement.h"

#define WORD_BITS 64
#define DRAW_BITS 16
#define TRIES     12 /* for one place; then most of the chunk is used */

static bool try_take(struct scatter *scatter, uint32_t first, uint32_t length)
{
    uint64_t *word = &scatter->used[first / WORD_BITS];
    uint32_t shift = first % WORD_BITS;
    uint64_t pages = (1UL << length) - 1;
    uint64_t beyond = shift + length > WORD_BITS ? pages >> (WORD_BITS - shift) : 0;
    if ((word[0] & (pages << shift)) != 0 || (beyond != 0 && (word[1] & beyond) != 0)) {
        return false;
    }
    word[0] |= pages << shift;
    if (beyond != 0) {
        word[1] |= beyond;
    }
    return true;
}

/* One secret number is stretched over a batch, as the generator costs more than all the rest. */
void scatter_take(struct scatter *scatter, uint32_t length, uint32_t grid, struct places *places)
{
    uint64_t starts = ((CHUNK_PAGES - length) / grid) + 1;
    uint64_t counter = random_offset(UINT64_MAX, 1);
    for (unsigned misses = 0;
         scatter->chunk != 0 && places->count < places->wanted && misses < TRIES;) {
        uint64_t draw = mix_bits(counter++) >> (WORD_BITS - DRAW_BITS);
        uint32_t first = (uint32_t)((draw * starts) >> DRAW_BITS) * grid;
        if (try_take(scatter, first, length)) {
            places->pages[places->count++] = (uint16_t)first;
            misses = 0;
        } else {
            misses++;
        }
    }
}

/* Tables of call targets: each function is found, and no table makes the placer leave it or hang.
 */
#include "lib/placer/targets.c" /* NOLINT(bugprone-suspicious-include): for hash_table */

#include "test/check.h"

#define OTHER_WORDS (CALL_TARGETS_HEADER_WORDS + 1)

const char *placer_skip_prefix(const char *, const char *)
{
    return NULL;
}

/* In an allocation of its exact size, so that the sanitizer sees any overrun. */
static uint64_t *hashed(uint64_t buckets, uint64_t count, uint64_t stride)
{
    uint64_t *words = calloc(OTHER_WORDS + buckets + count, sizeof *words);

    words[CALL_TARGETS_COUNT_WORD] = count;
    for (uint64_t i = 0; i < count; i++) {
        words[CALL_TARGETS_HEADER_WORDS + buckets + i] = (i + 1) * stride;
    }
    hash_table(words, OTHER_WORDS + buckets + count);
    return words;
}

/* As the check does. Zero if the pointer is not found. */
static uint64_t probes_for(const uint64_t *words, uint64_t buckets, uint64_t pointer)
{
    uint32_t product = (uint32_t)pointer * CALL_TARGETS_MULTIPLIER;
    const uint64_t *slot = &words[CALL_TARGETS_HEADER_WORDS + product / ((1UL << 32) / buckets)];
    uint64_t probes = 1;

    for (; *slot != pointer; slot++, probes++) {
        if (*slot == 0) {
            return 0;
        }
    }
    return probes;
}

TEST(functions_at_any_usual_distance_are_found_in_few_probes)
{
    const uint64_t count = 1 << 14;

    for (uint64_t stride = 5; stride <= 64; stride++) {
        uint64_t *words = hashed(2 * count, count, stride);
        uint64_t total = 0;
        for (uint64_t pointer = stride; pointer <= count * stride; pointer += stride) {
            uint64_t probes = probes_for(words, 2 * count, pointer);
            CHECK(probes != 0 && probes_for(words, 2 * count, pointer + 1) == 0);
            total += probes;
        }
        CHECK(total < PROBES_A_WORD / 4 * count); /* far from where the placer gives up */
        free(words);
    }
}

TEST(functions_of_one_bucket_are_all_found)
{
    const uint64_t count = 32;
    uint64_t *words = hashed(2, count, 1UL << 32);

    for (uint64_t i = 1; i <= count; i++) {
        CHECK_EQUAL(probes_for(words, 2, i << 32), i);
    }
    free(words);
}

/* Done in full, this would take 10^12 steps. */
TEST(a_crafted_table_is_given_up)
{
    const uint64_t count = 1 << 21;
    uint64_t *words = hashed(2, count, 1UL << 32);

    CHECK_EQUAL(probes_for(words, 2, count << 32), 0);
    free(words);
}

TEST(a_wrong_count_reaches_nothing_outside_the_table)
{
    for (uint64_t size = 0; size < 12; size++) {
        for (uint64_t count = -3UL; count != 14; count++) {
            uint64_t *words = malloc(size * sizeof *words);
            for (uint64_t i = 0; i < size; i++) {
                words[i] = i == CALL_TARGETS_COUNT_WORD ? count : ~i;
            }
            hash_table(words, size);
            CHECK(size == 0 || words[0] == ~0UL);
            free(words);
        }
    }
}

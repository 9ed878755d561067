#include "test/check.h"
#include <riffle/format.h>
#include <riffle/random.h>

/* RFC 8439, appendix A.1: the first words of blocks 0 and 1 for a key and nonce of zeros. */
TEST(the_generator_is_chacha20)
{
    struct random random;
    uint32_t words[2 * RANDOM_BLOCK_WORDS];

    random_seed(&random, (uint8_t[RANDOM_SEED_SIZE]){0});
    random_fill(&random, words, sizeof words);
    CHECK_EQUAL(words[0], 0xade0b876);
    CHECK_EQUAL(words[15], 0x8665eeb2);
    CHECK_EQUAL(words[16], 0xbee7079f);
}

TEST(every_mixed_byte_counts)
{
    uint8_t bytes[3 * RANDOM_SEED_SIZE - 1] = {0};
    struct random plain = {0};

    random_mix(&plain, bytes, sizeof bytes);
    for (size_t i = 0; i < sizeof bytes; i++) {
        struct random changed = {0};
        bytes[i] = 1;
        random_mix(&changed, bytes, sizeof bytes);
        bytes[i] = 0;
        CHECK(memcmp(changed.key, plain.key, sizeof plain.key) != 0);
    }
}

TEST(draws_cover_their_range_evenly)
{
    struct random random = {0};
    int counts[3] = {0};

    for (int i = 0; i < 30000; i++) {
        counts[random_below(&random, 3UL << 40) >> 40]++;
        CHECK_EQUAL(random_below(&random, 1), 0);
    }
    for (int i = 0; i < 3; i++) {
        CHECK(counts[i] > 9500 && counts[i] < 10500);
    }
}

TEST(text_is_formatted_and_cut_to_fit)
{
    char text[64];

    format_text(text, sizeof text, "%s|%.*s|%c|%d|%ld|%3u|%04x|%%", "a", 2, "bcd", 'e', -7,
                INT64_MIN, 5, 255);
    CHECK_STRING(text, "a|bc|e|-7|-9223372036854775808|  5|00ff|%");
    CHECK_EQUAL(format_text(text, 4, "%lu", UINT64_MAX), 3);
    CHECK_STRING(text, "184");
}

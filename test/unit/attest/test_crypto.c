/* attest's cryptography, against the known answers that come with libb2 and libsodium. */
#include "servers/attest/crypto.h"
#include "test/check.h"
#include <b2/blake2-kat.h>
#include <stdio.h>
#include <string.h>

#define STREAM_BYTES 160

static void count_up(uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)i;
    }
}

TEST(blake2s_gives_the_known_answers_with_and_without_a_key)
{
    uint8_t data[KAT_LENGTH];
    uint8_t hash[CRYPTO_BYTES];

    count_up(data, sizeof data);
    for (size_t size = 0; size < KAT_LENGTH; size++) {
        crypto_hash(NULL, data, size, hash);
        CHECK(memcmp(hash, blake2s_kat[size], sizeof hash) == 0);
        crypto_hash(data, data, size, hash);
        CHECK(memcmp(hash, blake2s_keyed_kat[size], sizeof hash) == 0);
    }
}

/* libsodium's first two key streams are for a zero nonce, and for the keys 0 and 1. */
TEST(chacha20_gives_the_known_answers)
{
    FILE *answers = fopen(LIBRARIES "/sodium/chacha20.exp", "r");

    CHECK(answers != NULL);
    for (uint8_t last = 0; last < 2; last++) {
        const uint8_t key[CRYPTO_BYTES] = {[CRYPTO_BYTES - 1] = last};
        uint8_t stream[STREAM_BYTES] = {0};
        char ours[2 * STREAM_BYTES + 1];
        char theirs[sizeof ours + sizeof "[]\n"];
        crypto_encrypt(key, 0, stream, sizeof stream);
        for (size_t i = 0; i < sizeof stream; i++) {
            snprintf(&ours[2 * i], sizeof "00", "%02x", stream[i]);
        }
        CHECK(fgets(theirs, sizeof theirs, answers) != NULL);
        CHECK(strncmp(ours, theirs + 1, strlen(ours)) == 0);
    }
    fclose(answers);
}

TEST(a_difference_in_any_byte_is_seen)
{
    uint8_t first[CRYPTO_BYTES];
    uint8_t second[CRYPTO_BYTES];

    count_up(first, sizeof first);
    for (size_t i = 0; i < CRYPTO_BYTES; i++) {
        count_up(second, sizeof second);
        CHECK(crypto_equal(first, second));
        second[i] ^= 1;
        CHECK(!crypto_equal(first, second));
    }
}

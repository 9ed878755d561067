/* ChaCha20 as in RFC 8439, with a 64-bit block counter and a zero nonce. */
#include <riffle/random.h>

#define KEY_WORDS     (RANDOM_SEED_SIZE / sizeof(uint32_t))
#define DOUBLE_ROUNDS 10

static inline uint32_t rotate(uint32_t word, unsigned bits)
{
    return word << bits | word >> (32 - bits);
}

static inline __attribute__((always_inline)) void quarter_round(uint32_t *x, int a, int b, int c,
                                                                int d)
{
    x[a] += x[b];
    x[d] = rotate(x[d] ^ x[a], 16);
    x[c] += x[d];
    x[b] = rotate(x[b] ^ x[c], 12);
    x[a] += x[b];
    x[d] = rotate(x[d] ^ x[a], 8);
    x[c] += x[d];
    x[b] = rotate(x[b] ^ x[c], 7);
}

static __attribute__((noinline)) void next_block(struct random *random)
{
    /* "expand 32-byte k" */
    uint32_t input[RANDOM_BLOCK_WORDS] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
    uint32_t *x = random->block;

    __builtin_memcpy(&input[4], random->key, sizeof random->key);
    input[12] = (uint32_t)random->counter;
    input[13] = (uint32_t)(random->counter >> 32);
    __builtin_memcpy(x, input, sizeof input);
    for (int round = 0; round < DOUBLE_ROUNDS; round++) {
        quarter_round(x, 0, 4, 8, 12);
        quarter_round(x, 1, 5, 9, 13);
        quarter_round(x, 2, 6, 10, 14);
        quarter_round(x, 3, 7, 11, 15);
        quarter_round(x, 0, 5, 10, 15);
        quarter_round(x, 1, 6, 11, 12);
        quarter_round(x, 2, 7, 8, 13);
        quarter_round(x, 3, 4, 9, 14);
    }
    for (int i = 0; i < RANDOM_BLOCK_WORDS; i++) {
        x[i] += input[i];
    }
    /* The key would stay on the stack, and give away what it made. */
    __builtin_memset(input, 0, sizeof input);
    __asm__ volatile("" : : "r"(input) : "memory");
    random->counter++;
    random->words_left = RANDOM_BLOCK_WORDS;
}

void random_seed(struct random *random, const uint8_t seed[RANDOM_SEED_SIZE])
{
    *random = (struct random){0};
    __builtin_memcpy(random->key, seed, RANDOM_SEED_SIZE);
}

void random_mix(struct random *random, const void *bytes, size_t size)
{
    const uint8_t *input = bytes;
    uint8_t *key = (uint8_t *)random->key;
    size_t done = 0;

    do {
        for (size_t i = 0; i < RANDOM_SEED_SIZE && done < size; i++) {
            key[i] ^= input[done++];
        }
        next_block(random);
        for (size_t i = 0; i < KEY_WORDS; i++) {
            random->key[i] = random->block[i];
        }
    } while (done < size);
    __builtin_memset(random->block, 0, sizeof random->block);
    random->words_left = 0;
}

uint32_t random_word(struct random *random)
{
    if (random->words_left == 0) {
        next_block(random);
    }
    return random->block[RANDOM_BLOCK_WORDS - random->words_left--];
}

void random_fill(struct random *random, void *memory, size_t size)
{
    uint8_t *bytes = memory;
    uint32_t word = 0;

    for (size_t i = 0; i < size; i++) {
        word = i % sizeof word == 0 ? random_word(random) : word >> 8;
        bytes[i] = (uint8_t)word;
    }
}

uint64_t random_below(struct random *random, uint64_t limit)
{
    uint64_t mask = UINT64_MAX >> __builtin_clzll((limit - 1) | 1);
    uint64_t value;

    do {
        value = random_word(random);
        if (mask > UINT32_MAX) {
            value = value << 32 | random_word(random);
        }
        value &= mask;
    } while (value >= limit);
    return value;
}

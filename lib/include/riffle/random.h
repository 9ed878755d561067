/* A cryptographic generator: the ChaCha20 key stream of a 32-byte seed. Freestanding. */
#ifndef RIFFLE_RANDOM_H
#define RIFFLE_RANDOM_H

#include <riffle/seed.h>
#include <stddef.h>
#include <stdint.h>

#define RANDOM_BLOCK_WORDS 16

struct random {
    uint32_t key[RANDOM_SEED_SIZE / sizeof(uint32_t)];
    uint32_t block[RANDOM_BLOCK_WORDS];
    uint64_t counter;
    uint64_t words_left;
};

void random_seed(struct random *random, const uint8_t seed[RANDOM_SEED_SIZE]);

/* Folds bytes into the key. Earlier output can't be worked out from the new state. */
void random_mix(struct random *random, const void *bytes, size_t size);

uint32_t random_word(struct random *random);
void random_fill(struct random *random, void *memory, size_t size);

/* Uniform in [0, limit), which is not empty. */
uint64_t random_below(struct random *random, uint64_t limit);

#endif

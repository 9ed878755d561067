/*
 * The format fixes these hashes to the bit. Two of them take a name in pieces, and stir each piece
 * into a state that starts as the disk's seed: with a shortened MD4, or with the cipher TEA.
 */
#include "servers/ext2/hash.h"
#include "servers/ext2/volume.h"

#include <limits.h>
#include <riffle/component.h>
#include <string.h>

#define WORD_BYTES 4U
#define WORD_BITS  32U
#define EVERY_BYTE 0x01010101U

#define LEGACY_FIRST      0x12a3fe2dU
#define LEGACY_SECOND     0x37abe8f9U
#define LEGACY_MULTIPLIER 7152373U

#define MD4_PIECE_WORDS 8U
#define MD4_ROUNDS      3U

#define TEA_PIECE_WORDS 4U
#define TEA_CYCLES      16
#define TEA_DELTA       0x9e3779b9U
#define TEA_LEFT_SHIFT  4
#define TEA_RIGHT_SHIFT 5

#define TIE_MULTIPLIER 0x9e3779b97f4a7c15ULL

static const struct md4_round {
    uint32_t constant;
    uint8_t words[MD4_PIECE_WORDS];
    uint8_t rotations[HASH_WORDS];
} md4_rounds[MD4_ROUNDS] = {
    {0, {0, 1, 2, 3, 4, 5, 6, 7}, {3, 7, 11, 19}},
    {0x5a827999, {1, 3, 5, 7, 0, 2, 4, 6}, {3, 5, 9, 13}},
    {0x6ed9eba1, {3, 7, 2, 6, 1, 5, 0, 4}, {3, 9, 11, 15}},
};

/* Stands in for a seed of zeros. */
static const uint32_t md4_start[HASH_WORDS] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};

/* `riffle disk` makes the same bytes each time, so its seed is known: it is the UUID. */
void hash_choose_seed(void)
{
    struct disk_superblock *super = &volume.super;
    if (!(super->compatible_features & FEATURE_DIRECTORY_TREES) &&
        memcmp(super->hash_seed, super->uuid, sizeof super->uuid) == 0) {
        kernel_random(super->hash_seed, sizeof super->hash_seed);
    }
}

enum hash_kind hash_default_kind(void)
{
    return volume.super.default_hash < HASH_KINDS ? volume.super.default_hash : HASH_HALF_MD4;
}

static uint32_t widen(char byte)
{
    return volume.super.flags & VOLUME_UNSIGNED_HASH ? (uint8_t)byte : (uint32_t)(int8_t)byte;
}

static uint32_t hash_legacy(const char *text, uint32_t length)
{
    uint32_t latest = LEGACY_FIRST;
    uint32_t earlier = LEGACY_SECOND;
    for (uint32_t i = 0; i < length; i++) {
        uint32_t sum = earlier + (latest ^ widen(text[i]) * LEGACY_MULTIPLIER);
        earlier = latest;
        latest = sum > INT32_MAX ? sum - INT32_MAX : sum;
    }
    return latest << 1;
}

/* Each word starts as the length that is left, in every byte, and has up to four shifted in. */
static void fill_piece(uint32_t *piece, uint32_t words, const char *text, uint32_t left)
{
    for (uint32_t word = 0; word < words; word++) {
        piece[word] = left * EVERY_BYTE;
    }
    for (uint32_t i = 0; i < left && i < words * WORD_BYTES; i++) {
        piece[i / WORD_BYTES] = (piece[i / WORD_BYTES] << CHAR_BIT) + widen(text[i]);
    }
}

/* Choice, majority and parity. */
static uint32_t md4_combine(uint32_t round, uint32_t first, uint32_t second, uint32_t third)
{
    if (round == 0) {
        return (first & second) | (~first & third);
    }
    return round == 1 ? (first & second) | (first & third) | (second & third)
                      : first ^ second ^ third;
}

static void stir_md4(uint32_t state[HASH_WORDS], const uint32_t *piece)
{
    uint32_t words[HASH_WORDS] = {state[0], state[1], state[2], state[3]};
#pragma clang loop unroll(full)
    for (uint32_t step = 0; step < MD4_ROUNDS * MD4_PIECE_WORDS; step++) {
        const struct md4_round *round = &md4_rounds[step / MD4_PIECE_WORDS];
        uint32_t sum = words[0] + round->constant + piece[round->words[step % MD4_PIECE_WORDS]] +
                       md4_combine(step / MD4_PIECE_WORDS, words[1], words[2], words[3]);
        words[0] = words[3];
        words[3] = words[2];
        words[2] = words[1];
        words[1] = __builtin_rotateleft32(sum, round->rotations[step % HASH_WORDS]);
    }
    for (uint32_t i = 0; i < HASH_WORDS; i++) {
        state[i] += words[i];
    }
}

static uint32_t tea_mix(uint32_t half, uint32_t sum, const uint32_t *key)
{
    return ((half << TEA_LEFT_SHIFT) + key[0]) ^ (half + sum) ^
           ((half >> TEA_RIGHT_SHIFT) + key[1]);
}

static void stir_tea(uint32_t state[HASH_WORDS], const uint32_t *piece)
{
    uint32_t left = state[0];
    uint32_t right = state[1];
    for (uint32_t cycle = 1; cycle <= TEA_CYCLES; cycle++) {
        left += tea_mix(right, cycle * TEA_DELTA, piece);
        right += tea_mix(left, cycle * TEA_DELTA, piece + 2);
    }
    state[0] += left;
    state[1] += right;
}

static uint32_t hash_in_pieces(bool is_tea, const char *text, uint32_t length)
{
    const uint32_t *seed = volume.super.hash_seed;
    uint32_t state[HASH_WORDS];
    memcpy(state, seed[0] | seed[1] | seed[2] | seed[3] ? seed : md4_start, sizeof state);
    uint32_t words = is_tea ? TEA_PIECE_WORDS : MD4_PIECE_WORDS;
    for (uint32_t done = 0; done < length; done += words * WORD_BYTES) {
        uint32_t piece[MD4_PIECE_WORDS] = {0};
        fill_piece(piece, words, text + done, length - done);
        if (is_tea) {
            stir_tea(state, piece);
        } else {
            stir_md4(state, piece);
        }
    }
    return is_tea ? state[0] : state[1];
}

uint32_t hash_name(enum hash_kind kind, const char *text, uint32_t length)
{
    uint32_t hash = kind == HASH_LEGACY ? hash_legacy(text, length)
                                        : hash_in_pieces(kind == HASH_TEA, text, length);
    hash &= ~HASH_CONTINUED;
    return hash == HASH_END ? HASH_END - 2 : hash;
}

uint32_t hash_tie_breaker(const char *text, uint32_t length)
{
    uint64_t hash = (uint64_t)volume.super.hash_seed[2] << WORD_BITS | volume.super.hash_seed[3];
    for (uint32_t i = 0; i < length; i++) {
        hash = (hash ^ (hash >> WORD_BITS) ^ (uint8_t)text[i]) * TIE_MULTIPLIER;
    }
    return hash >> WORD_BITS;
}

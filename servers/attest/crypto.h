/* attest's uses of libb2's BLAKE2s and libsodium's ChaCha20. Keys and hashes have 32 bytes. */
#ifndef SERVERS_ATTEST_CRYPTO_H
#define SERVERS_ATTEST_CRYPTO_H

#include "b2/blake2.h"
#include <stdbool.h>

#define CRYPTO_BYTES 32

/* BLAKE2s. `key` may be NULL. */
void crypto_hash(const uint8_t *key, const void *data, size_t size, uint8_t hash[CRYPTO_BYTES]);

/*
 * Starts a keyed hash for one purpose and one challenge. No message starts with a purpose's four
 * letters, so none of these hashes can pass for a message's MAC.
 */
void crypto_start(blake2s_state *state, const uint8_t key[CRYPTO_BYTES], const char *purpose,
                  const uint8_t challenge[CRYPTO_BYTES]);

/* The whole of such a hash, as a key. */
void crypto_derive(const uint8_t key[CRYPTO_BYTES], const char *purpose,
                   const uint8_t challenge[CRYPTO_BYTES], uint8_t derived[CRYPTO_BYTES]);

/*
 * ChaCha20 in place, on the part of a text that starts at `offset`, a multiple of 64. Its nonce is
 * zero, so a key must serve only one text.
 */
void crypto_encrypt(const uint8_t key[CRYPTO_BYTES], uint64_t offset, void *data, size_t size);

/* In constant time. */
bool crypto_equal(const uint8_t first[CRYPTO_BYTES], const uint8_t second[CRYPTO_BYTES]);

#endif

#include "servers/attest/crypto.h"
#include "sodium/crypto_stream/chacha20/ref/chacha20_ref.h"
#include <crypto_verify_32.h>
#include <string.h>
#include <utils.h>

#define CHACHA_BLOCK_BYTES 64

/* libsodium's own is in a file that needs POSIX. */
void sodium_memzero(void *const pnt, const size_t len)
{
    memset(pnt, 0, len);
    __asm__ volatile("" : : "r"(pnt) : "memory");
}

void crypto_hash(const uint8_t *key, const void *data, size_t size, uint8_t hash[CRYPTO_BYTES])
{
    blake2s(hash, data, key, CRYPTO_BYTES, size, key != NULL ? CRYPTO_BYTES : 0);
}

void crypto_start(blake2s_state *state, const uint8_t key[CRYPTO_BYTES], const char *purpose,
                  const uint8_t challenge[CRYPTO_BYTES])
{
    blake2s_init_key(state, CRYPTO_BYTES, key, CRYPTO_BYTES);
    blake2s_update(state, (const uint8_t *)purpose, strlen(purpose));
    blake2s_update(state, challenge, CRYPTO_BYTES);
}

void crypto_derive(const uint8_t key[CRYPTO_BYTES], const char *purpose,
                   const uint8_t challenge[CRYPTO_BYTES], uint8_t derived[CRYPTO_BYTES])
{
    blake2s_state state;

    crypto_start(&state, key, purpose, challenge);
    blake2s_final(&state, derived, CRYPTO_BYTES);
}

void crypto_encrypt(const uint8_t key[CRYPTO_BYTES], uint64_t offset, void *data, size_t size)
{
    const uint8_t nonce[crypto_stream_chacha20_NONCEBYTES] = {0};

    crypto_stream_chacha20_ref_implementation.stream_xor_ic(data, data, size, nonce,
                                                            offset / CHACHA_BLOCK_BYTES, key);
}

bool crypto_equal(const uint8_t first[CRYPTO_BYTES], const uint8_t second[CRYPTO_BYTES])
{
    return crypto_verify_32(first, second) == 0;
}

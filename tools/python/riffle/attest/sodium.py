"""The host's libsodium, for the little that hashlib lacks."""

import ctypes
from functools import cache

from riffle.errors import RiffleError
from riffle.host import install_packages, listed_packages

PUBLIC_KEY_BYTES = 32
SECRET_KEY_BYTES = 64
SIGNATURE_BYTES = 64
CHACHA20_NONCE = bytes(8)


@cache
def _library() -> ctypes.CDLL:
    install_packages(listed_packages("attest"))
    library = ctypes.CDLL("libsodium.so.23")
    if library.sodium_init() < 0:
        raise RiffleError("libsodium could not start")
    return library


def chacha20(key: bytes, data: bytes) -> bytes:
    """Encrypt or decrypt, with a key that serves only once."""
    result = ctypes.create_string_buffer(len(data))
    size = ctypes.c_ulonglong(len(data))
    _library().crypto_stream_chacha20_xor(result, data, size, CHACHA20_NONCE, key)
    return result.raw


def public_key(seed: bytes) -> bytes:
    """Return the public half of an Ed25519 key."""
    public = ctypes.create_string_buffer(PUBLIC_KEY_BYTES)
    secret = ctypes.create_string_buffer(SECRET_KEY_BYTES)
    _library().crypto_sign_ed25519_seed_keypair(public, secret, seed)
    return public.raw


def is_signed(public: bytes, message: bytes, signature: bytes) -> bool:
    verify = _library().crypto_sign_ed25519_verify_detached
    size = ctypes.c_ulonglong(len(message))
    return len(signature) == SIGNATURE_BYTES and verify(signature, message, size, public) == 0

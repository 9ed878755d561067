# musl's SHA-512 password hash, as source, since su is compiled with options of its own.
cp src/crypt/crypt_sha512.c "$PREFIX"

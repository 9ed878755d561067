# Takes the few files of libb2 and libsodium that attest needs, unchanged. They are compiled with
# the rest of it, and so are randomized like it.
mkdir "$PREFIX/b2" "$PREFIX/sodium"
cp src/blake2.h src/blake2-impl.h src/blake2-kat.h src/blake2s-ref.c "$PREFIX/b2"
echo '#define SUFFIX' >"$PREFIX/b2/config.h"

tar -xf "$SOURCE_2"
cp libsodium-*/test/default/chacha20.exp "$PREFIX/sodium"
cd libsodium-*/src/libsodium
cp -R include/sodium "$PREFIX/sodium/include"
cp --parents crypto_stream/chacha20/stream_chacha20.h crypto_stream/chacha20/ref/chacha20_ref.[ch] \
    crypto_verify/sodium/verify.c "$PREFIX/sodium"

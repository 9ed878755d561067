# Where libraries.sh leaves libb2's and libsodium's files, and how to compile against them.
set(libraries "${RIFFLE_THIRD_PARTY}/cryptography")
set(library_names
    b2/blake2s-ref.c
    sodium/crypto_stream/chacha20/ref/chacha20_ref.c
    sodium/crypto_verify/sodium/verify.c)
list(TRANSFORM library_names PREPEND "${libraries}/" OUTPUT_VARIABLE library_sources)
set(library_options -DCONFIGURED -DNATIVE_LITTLE_ENDIAN -DSODIUM_STATIC
    "-isystem${libraries}" "-isystem${libraries}/sodium/include")
set_source_files_properties(${library_sources} PROPERTIES COMPILE_OPTIONS -w)

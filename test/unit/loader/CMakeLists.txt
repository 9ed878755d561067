set(libc "${PROJECT_SOURCE_DIR}/libc")
riffle_unit_test(NAME base SOURCES test_base.c "${libc}/base/format.c" "${libc}/base/random.c")
riffle_unit_test(NAME loader
    SOURCES test_loader.c "${libc}/base/format.c"
            "${libc}/loader/archive.c" "${libc}/loader/manifest.c" "${libc}/loader/words.c")

set(lib "${PROJECT_SOURCE_DIR}/lib")
riffle_unit_test(NAME base SOURCES test_base.c "${lib}/base/format.c" "${lib}/base/random.c")
riffle_unit_test(NAME loader
    SOURCES test_loader.c "${lib}/base/format.c"
            "${lib}/loader/archive.c" "${lib}/loader/manifest.c" "${lib}/loader/words.c")

riffle_unit_test(NAME image SOURCES test_image.c "${PROJECT_SOURCE_DIR}/servers/pm/image.c"
                 "${PROJECT_SOURCE_DIR}/lib/base/random.c")
